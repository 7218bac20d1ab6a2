import assert from "node:assert/strict";
import { atVersion, eventually, see } from "./browser.ts";

export const inspectFlows = {
  async "six hanging requests leave the page in control, and seven dashboards leave the app alone"({ serve, open }) {
    const proxy = await serve('target: demo\nroutes: { "/hang": [hang] }');
    const page = await open(proxy.dashboard);
    for (let i = 0; i < 6; i++) {
      const tab = await page.context().newPage();
      await tab.goto(proxy.dashboard);
      await atVersion(tab, 2);
    }
    assert.equal(await page.evaluate(async () => (await fetch("/users/1")).status), 200);
    await page.bringToFront();
    await page.evaluate(() => [1, 2, 3, 4, 5, 6].forEach((n) => fetch(`/hang?${n}`).catch(() => {})));
    await eventually(async () => assert.equal((await proxy.api("stats")).rules[0].fired, 6));
    await page.getByRole("switch", { name: "Chaos" }).click();
    await atVersion(page, 3);
    await proxy.hit("/still-live");
    await see(page, "/still-live");
  },
};
