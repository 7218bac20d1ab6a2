import assert from "node:assert/strict";
import { defineFault, z } from "../../src/mod.ts";
import { atVersion, button, downloaded, eventually, field, hasRows, openTab, see, SHOP, typeYaml } from "./browser.ts";

const toggle = (page, name) => page.getByRole("switch", { name, exact: true }).click();
const editorText = (page) => field(page, "Config as YAML").innerText();

async function reviewAndApply(page) {
  await button(page, "Review and apply").click();
  await button(page, "Apply").click();
}

export const ruleFlows = {
  async "cards count, toggle, move and delete; presets and the switch are one click"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#rules`);
    const ids = async () => (await proxy.api("stats")).rules.map(({ id, enabled }) => enabled ? id : `(${id})`);
    await proxy.hit("/users/1");
    await proxy.hit("/users/1");
    await see(field(page, "flaky users"), "one request in every 2");
    await see(field(page, "flaky users"), "2 matched");
    await button(field(page, "flaky users"), "1 fired").click();
    await hasRows(page, 1);
    await openTab(page, "Rules");

    // With no wait between them, so that each must build on the one before.
    await button(page, "Move slow users up").click();
    await toggle(page, "Enable flaky users");
    await see(page, "This is version 4");
    assert.deepEqual(await ids(), ["slow users", "(flaky users)"]);
    await button(page, "Delete slow users").click();
    await see(page, "This is version 5");
    assert.deepEqual(await ids(), ["(flaky users)"]);
    await button(page, "Undo").click();
    await see(page, "This is version 6");

    await page.getByRole("button", { name: /^rate-limited/ }).click();
    await see(page, "This is version 7");
    assert.deepEqual(await ids(), ["rate-limited quota", "slow users", "(flaky users)"]);
    const before = await proxy.yaml();
    for (const comment of SHOP.match(/#.*/g)) assert.ok(before.includes(comment), comment);
    await toggle(page, "Chaos");
    await see(page, "no rule runs");
    for (let i = 0; i < 6; i++) assert.equal(await proxy.hit("/users/1"), 200);
    await toggle(page, "Chaos");
    await atVersion(page, 9);
    assert.equal(await proxy.yaml(), before);
  },

  async "the form shows an error at its field, and shares one draft with the YAML"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#rules`);
    await button(page, "Edit flaky users").click();
    await field(page, "N").fill("0");
    await field(page, "Route").fill("users");
    await button(page, "Apply").click();
    await see(page.locator(".field", { has: field(page, "N") }), "1 or more; received 0");
    await see(page.locator(".field", { has: field(page, "Route") }), "starts with /");
    await field(page, "Route").fill("GET /users/:id");
    await field(page, "N").fill("5");
    await button(page, "Headers: add a row").click();
    await field(page, "Headers: name 1").fill("retry-after");
    await field(page, "Headers: value 1").fill("2");
    await page.getByText("Only sometimes").click();
    await field(page, "Probability").fill("25%");
    await see(page.getByRole("dialog"), /every 5.*25%/);
    await button(page, "Save to draft").click();
    await see(page, "Your draft is not applied yet");
    assert.equal(await proxy.yaml(), SHOP);

    await openTab(page, "YAML");
    await eventually(async () => assert.match(await editorText(page), /n: 5.*retry-after.*# every other one/));
    await typeYaml(page, (await downloaded(page, "Download")).replace("latency: 20", "latency: 1.5s # typed"));
    await openTab(page, "Rules");
    await see(field(page, "slow users"), "1.5 s");
    await toggle(page, "Enable slow users");
    await toggle(page, "Chaos");
    await see(page, "This is version 3");
    await reviewAndApply(page);
    await atVersion(page, 4);
    assert.match(await proxy.yaml(), /^# The shop.*enabled: false.*probability: 25%.*1.5s # typed\n +enabled: false/s);
  },

  async "every fault's form works with its example, a new fault's too"({ serve, open }) {
    defineFault({
      name: "teapot",
      description: "Brews.",
      example: { cups: 2 },
      options: z.object({ cups: z.int(), withMilk: z.boolean().optional() }),
      explain: ({ cups, withMilk }) => `brews ${cups} cups${withMilk ? " with milk" : ""}`,
      create: () => (_, next) => next(),
    });
    const proxy = await serve("target: demo\n", { allowScripts: true });
    const { faults } = await proxy.api("faults");
    const page = await open(`${proxy.dashboard}#rules`);
    await button(page, "Add a rule").click();
    for (const [i] of faults.entries()) {
      if (i > 0) await page.locator(".rule-form > .button").dispatchEvent("click");
      // The new fault is listed last, and must come before any that ends the request.
      await page.locator(".choice").nth(i === 0 ? -1 : 0).dispatchEvent("click");
    }
    const fillers = button(page, "Fill in an example");
    while (await fillers.count() > 0) await fillers.first().dispatchEvent("click");
    await field(page, "With milk").selectOption("true");
    await see(page.getByRole("dialog"), "brews 2 cups with milk");
    await button(page, "Save to draft").click();
    await openTab(page, "YAML");
    await see(page, /The draft is valid, with 1 rule/);
    await reviewAndApply(page);
    await atVersion(page, 3);
    const examples = Object.fromEntries(faults.map(({ name, example }) => [name, example]));
    assert.deepEqual((await proxy.written()).global, [{ ...examples, teapot: { cups: 2, withMilk: true } }]);
  },

  async "bad YAML is marked at its line, never runs, and outlives a reload"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#yaml`);
    const bad = SHOP.replace("latency", "latncy");
    await typeYaml(page, bad);
    await see(page, 'Did you mean "latency"?');
    await see(page.locator(".cm-lintRange-error"), "latncy");
    await page.keyboard.press("ControlOrMeta+s");
    await page.locator("dialog [type=submit][aria-disabled]").waitFor();
    await button(page.getByRole("dialog"), "Line 12").click();
    await see(page.locator(".cm-focused .cm-activeLine"), "latncy");
    await page.reload();
    assert.equal(await downloaded(page, "Download"), bad);

    await typeYaml(page, "global: [");
    await openTab(page, "Rules");
    await see(page, "The draft cannot be shown as rules");
    await button(page, "Discard").click();
    await see(page, "flaky users");
    assert.equal(await proxy.yaml(), SHOP);
  },

  async "a change that lands first is shown, and the draft is kept and merged"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#yaml`, { socket: false });
    await typeYaml(page, SHOP.replace("n: 2", "n: 9"));
    await button(page, "Review and apply").click();
    await see(field(page, "Your changes").locator(".added"), "n: 9");
    // It lands while the dashboard's own request is on its way, so only If-Match can catch it.
    const theirs = SHOP.replace("seed: 7", "seed: 8");
    await page.route("**/reload", (route) => proxy.reload(theirs).then(() => route.continue()), { times: 1 });
    const refused = page.waitForResponse((response) => response.status() === 412);
    await button(page, "Apply").click();
    await refused;
    await see(field(page, "Their change").locator(".added"), "seed: 8");
    assert.equal(await proxy.yaml(), theirs);
    await button(page, "Merge both").click();
    await button(page, "Apply").click();
    await atVersion(page, 4);
    assert.equal(await proxy.yaml(), theirs.replace("n: 2", "n: 9"));

    await openTab(page, "Rules");
    await button(page, "Edit slow users").click();
    await field(page, "Time").fill("30");
    await proxy.reload(SHOP.replace("latency: 20", "latency: 40"));
    await button(page, "Apply").click();
    await see(page, "the two cannot be merged");
    await button(page, "Use only mine").click();
    await button(page, "Apply").click();
    await atVersion(page, 6);
    assert.match(await proxy.yaml(), /latency: 30/);
  },

  async "history shows what changed, and restores"({ serve, open }) {
    const proxy = await serve();
    await proxy.reload(SHOP.replace("latency: 20", "latency: 21"));
    const page = await open(`${proxy.dashboard}#history`);
    await see(page.locator(".added"), "latency: 21");
    await page.getByRole("button", { name: /^Version 2/ }).click();
    await button(page, "What restoring would change").click();
    await see(page.locator(".removed"), "latency: 21");
    await button(page, "Restore this version").click();
    await atVersion(page, 4);
    assert.equal(await proxy.yaml(), SHOP);
  },
};
