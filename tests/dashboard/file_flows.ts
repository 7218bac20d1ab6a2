import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { launch, MAIN, portOf } from "../support/processes.ts";
import { atVersion, button, field, openTab, remote, see, SHOP, typeYaml } from "./browser.ts";

/** Starts the command line on a config file. `start` does so again, on the same port. */
async function serveFile(stack, yaml) {
  const dir = await Deno.makeTempDir();
  stack.defer(() => Deno.remove(dir, { recursive: true }));
  const path = `${dir}/chaos.yaml`;
  writeFileSync(path, yaml);
  const start = (port) => launch({ dir, defer: (end) => stack.defer(end) }, [...MAIN, "--port", String(port)]);
  let run = start(0);
  const port = await portOf(run);
  const restart = async () => {
    await run.kill();
    await portOf(run = start(port));
  };
  return { ...remote(`http://127.0.0.1:${port}`), path, restart };
}

export const fileFlows = {
  async "what a save of the file or a restart takes is offered back, and Save keeps it"({ stack, open }) {
    const proxy = await serveFile(stack, SHOP);
    const page = await open(`${proxy.dashboard}#rules`);
    const state = async () => {
      const { enabled, seed, routes } = await proxy.written();
      return [enabled, seed, routes["GET /users/:id"].length];
    };
    await see(page, "Same as chaos.yaml");
    await button(page, "Delete slow users").click();
    await page.getByRole("switch", { name: "Chaos" }).click();
    await atVersion(page, 3);
    await see(page, "Differs from chaos.yaml");

    writeFileSync(proxy.path, SHOP.replace("latency", "latncy"));
    await see(page, /chaos.yaml cannot be loaded.*Line 12.*Did you mean "latency"\?\s*$/);
    writeFileSync(proxy.path, SHOP.replace("seed: 7", "seed: 8"));
    await see(page, /Saving chaos.yaml replaced.*Chaos off, “slow users” deleted. Chaos is on again/);
    assert.equal(await page.getByText("This is version 3").count(), 0);
    await button(page, "Bring them back").click();
    await see(page, "This is version 5");
    assert.deepEqual(await state(), [false, 8, 1]);

    await openTab(page, "YAML");
    await typeYaml(page, `${await proxy.yaml()}# drafted\n`);
    await proxy.restart();
    await see(field(page, "Draft"), "The proxy has since restarted");
    await page.reload();
    await see(page, /The proxy has restarted.*Chaos off, “slow users” deleted/);
    await button(page, "Bring them back").click();
    await see(page, "This is version 2");
    assert.deepEqual(await state(), [false, 8, 1]);

    await button(page, "Differs from chaos.yaml").click();
    await see(field(page, "Changes to the file").locator(".added"), "enabled: false");
    await button(page.getByRole("dialog"), "Save").click();
    await see(page, "Same as chaos.yaml");
    assert.equal(readFileSync(proxy.path, "utf8"), await proxy.yaml());

    // What was saved is not lost when the file is then edited.
    writeFileSync(proxy.path, SHOP);
    await atVersion(page, 3);
    await openTab(page, "History");
    await see(page, "“slow users” added");
    assert.equal(await button(page, "Bring them back").count(), 0);
  },

  async "lost comments are offered too, and a second loss waits behind the first"({ stack, open }) {
    const proxy = await serveFile(stack, SHOP);
    await proxy.reload(SHOP.replace("A little lag", "Ask Ana"));
    writeFileSync(proxy.path, SHOP.replace("seed: 7", "seed: 8"));
    const page = await open(proxy.dashboard);
    await see(page, /replaced changes that were not in it: comments or layout/);
    await proxy.reload(SHOP.replace("seed: 7", "seed: 8\nenabled: false"));
    writeFileSync(proxy.path, SHOP.replace("seed: 7", "seed: 9"));
    await see(page, /comments or layout.*1 more set/);
    await button(page, "Bring them back").click();
    await see(page, /not in it: Chaos off/);
    await button(page, "Let them go").click();
    await button(page, "Let them go").waitFor({ state: "detached" });
    assert.equal(await proxy.yaml(), SHOP.replace("seed: 7", "seed: 9").replace("A little lag", "Ask Ana"));
  },

  async "closing a tab with a draft asks first"({ serve, open }) {
    const page = await open(`${(await serve()).dashboard}#yaml`);
    await typeYaml(page, `${SHOP}# mine\n`);
    await field(page, "Draft").click();
    const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
    assert.equal(dialog.type(), "beforeunload");
    // Chromium may crash if a profile is closed while one of its tabs is still closing, or deciding not to.
    await Promise.all([page.waitForEvent("close"), dialog.accept()]);
  },
};
