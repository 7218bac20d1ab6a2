import assert from "node:assert/strict";
import { atVersion, button, eventually, field, openTab, see } from "./browser.ts";

const LANE = "ttlMs: 10min\nglobal:\n  - name: teapot\n    fail: { status: 418 }\n";

const statusOf = (page, url) => page.context().request.get(url).then((response) => response.status());

export const laneFlows = {
  async "the header names the browser's lane, which is one proxy's alone, counts down and is renewed"({ serve, open }) {
    const [proxy, other] = [await serve(), await serve()];
    await proxy.api("lanes/mine", { method: "PUT", body: LANE });
    const page = await open(`${proxy.dashboard}#lanes`);
    const [header, card] = [page.locator("header"), field(page, "mine")];
    await see(header, "Browsing in Default");
    await button(card, "Browse in this lane").click();
    await see(header, "Browsing in mine");
    assert.ok(await header.locator("a b").evaluate((name) => name.scrollWidth <= name.clientWidth), "it is cut off");
    assert.deepEqual([await statusOf(page, `${proxy.url}/users`), await statusOf(page, `${other.url}/users`)], [
      418,
      200,
    ]);
    await page.getByRole("switch", { name: "Chaos" }).click();
    await see(page, "This browser is in the lane mine, where it is still on");

    const left = () => card.getByText(/ends in \d+:\d\d/).innerText();
    const [before, { expiresAt }] = [await left(), await proxy.api("lanes/mine")];
    await eventually(async () => assert.notEqual(await left(), before));
    await button(card, "Renew").click();
    await see(page, "Lane mine renewed");
    const renewed = await proxy.api("lanes/mine");
    assert.deepEqual([renewed.expiresAt > expiresAt, renewed.yaml], [true, LANE]);
  },

  async "a lane that goes takes no work with it, and can be left or made again"({ serve, open }) {
    const proxy = await serve();
    await proxy.api("lanes/mine", { method: "PUT", body: LANE });
    const page = await open(`${proxy.dashboard}#rules?lane=mine`);
    await page.context().addCookies([{ name: "chaos-lane", value: "mine", url: proxy.url }]);
    await button(page, "Edit teapot").click();
    await field(page, "Status").fill("500");
    await proxy.api("lanes/mine", { method: "DELETE" });
    await see(page, "This lane is gone");
    await button(page, "Apply").click();
    await see(page, "kept as a draft");
    await button(page, "Make it again").click();
    await button(page, "Review and apply").click();
    await button(page, "Apply").click();
    await atVersion(page, 2);
    assert.equal(await statusOf(page, `${proxy.url}/users`), 500);

    await proxy.api("lanes/mine", { method: "DELETE" });
    await see(page, "its requests to the proxy get 400");
    await button(page, "Go to the default rules").click();
    await see(page.locator("header"), "Browsing in Default");
    assert.equal(await statusOf(page, `${proxy.url}/users`), 200);
    await openTab(page, "Lanes");
    await button(field(page, "mine, gone"), "Make it again").click();
    await field(page, "mine").waitFor();
    assert.equal(await proxy.hit("/_chaos/via/mine/users"), 500);
  },

  async "a copy of a lane that has gone has its last rules"({ serve, open }) {
    const proxy = await serve();
    await proxy.api("lanes/mine", { method: "PUT", body: LANE });
    const page = await open(`${proxy.dashboard}#lanes?lane=mine`);
    await atVersion(page, 1);
    await proxy.api("lanes/mine", { method: "DELETE" });
    await see(page, "No such lane");
    await button(page, "New lane").click();
    await field(page, "Name").fill("copy");
    await field(page, "Starts with").selectOption({ index: 1 });
    await button(page, "Create").click();
    await field(page, "copy").waitFor();
    assert.equal(await proxy.hit("/_chaos/via/copy/users"), 418);
  },

  async "an edit keeps the keys that only the default rules have, and a copy leaves them out"({ serve, open }) {
    const own = "discover: true\nsweep:\n  # Ours.\n  faults:\n    teapot: {fail: {status: 418}}\n";
    const proxy = await serve(`target: demo\n${own}global: [{ name: slow, latency: 1 }]\n`, {}, {
      target: "demo",
      discover: true,
    });
    const page = await open(`${proxy.dashboard}#rules`);
    await page.getByRole("switch", { name: "Enable slow" }).click();
    await atVersion(page, 3);
    assert.ok((await proxy.yaml()).includes(own));
    await openTab(page, "Lanes");
    await button(page, "New lane").click();
    await field(page, "Name").fill("copy");
    await field(page, "Starts with").selectOption({ index: 1 });
    await button(page, "Create").click();
    await atVersion(page, 1);
    assert.equal((await proxy.api("lanes/copy")).config.global[0].name, "slow");
  },
};
