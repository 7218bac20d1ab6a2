// The page leads to what a person is looking for.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { fakeClock } from "../support/world.ts";
import { atVersion, button, eventually, field, openTab, see, SHOP } from "./browser.ts";

export const helpFlows = {
  async "faults are found by everyday words, and a form has every option"({ serve, open }) {
    const page = await open(`${(await serve()).dashboard}#rules`);
    await button(page, "Add a rule").click();
    const firsts = { 429: "Rate limit", error: "Fail", timeout: "Hang", delay: "Latency", 503: "Fail" };
    for (const [search, first] of Object.entries(firsts)) {
      await field(page, "Find a fault").fill(search);
      await eventually(async () => assert.equal(await page.locator(".choice b").first().innerText(), first));
    }
    await field(page, "Find a fault").fill("503");
    await page.keyboard.press("Enter");
    for (const label of ["Retry date", "Echo"]) await see(field(page, "Fail").locator("label, legend"), label);
  },

  async "quick presses of a switch and of Undo all count, and an old version is read whole"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#rules`);
    let version = 2;
    for (
      const control of [page.getByRole("switch", { name: "Chaos" }), page.getByRole("button", { name: /^Undo: / })]
    ) {
      for (const clickCount of [1, 2]) {
        await control.hover();
        await page.mouse.down({ clickCount });
        await page.mouse.up({ clickCount });
        await Promise.all([see(page, `This is version ${++version}`), sleep(300)]);
      }
    }
    await openTab(page, "History");
    await page.getByRole("button", { name: /^Version 4/ }).click();
    await button(page, "Its config").click();
    assert.equal(await field(page, "Config").textContent(), SHOP);
  },

  async "time windows count down, and a change says that it restarts them"({ serve, open }) {
    const clock = fakeClock();
    const global = [
      { name: "outage", when: { afterMs: "1min", forMs: "30s" }, fail: {} },
      { name: "waves", when: { forMs: "10s", repeatMs: "1min" }, latency: 1 },
    ];
    const proxy = await serve(JSON.stringify({ target: "demo", global }), { now: clock.now });
    const page = await open(`${proxy.dashboard}#rules`);
    const steps = [[0, "opens in 1:00", "open for 0:10", 200], [75, "open for 0:15", "opens in 0:45", 503], [
      15,
      "over",
      "opens in 0:30",
      200,
    ]];
    for (const [seconds, outage, waves, status] of steps) {
      clock.ms += seconds * 1000;
      await see(field(page, "outage"), `window ${outage}`);
      await see(field(page, "waves"), `window ${waves}`);
      assert.equal(await proxy.hit("/users"), status);
    }
    await see(page, "starts the rules' time windows again");
    await button(page, "Delete waves").click();
    await atVersion(page, 3);
    await see(field(page, "outage"), "window opens in 1:00");
  },

  async "a finding offers only the requests that the journal still has"({ serve, open }) {
    const proxy = await serve();
    await proxy.hit("/users");
    await proxy.api("journal", { method: "DELETE" });
    await proxy.hit("/users");
    const page = await open(proxy.dashboard, { socket: false });
    // Requests age out only after 10,000 more.
    const findings = [[1], [1, 2]].map((entries) => ({ kind: "no-backoff", message: "", fix: "", count: 1, entries }));
    await page.route("**/verdict", (route) => route.fulfill({ json: { ok: false, findings, warnings: [] } }));
    await openTab(page, "Verdict");
    await see(page, "Newer requests have taken the place of its own");
    await button(page, "Show the 1 request left of 2").click();
    await field(page, "Request details").waitFor();
  },
};
