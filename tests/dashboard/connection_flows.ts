import assert from "node:assert/strict";
import { createApp } from "../../src/mod.ts";
import { launch, MAIN, portOf } from "../support/processes.ts";
import { atVersion, button, clipboard, field, hasRows, openTab, remote, rows, see, SHOP, typeYaml } from "./browser.ts";

export const connectionFlows = {
  async "a lane is made, edited, browsed in and deleted, and the default rules stay"({ serve, open }) {
    const proxy = await serve();
    await proxy.api("lanes/taken", { method: "PUT", body: "{}" });
    const page = await open(`${proxy.dashboard}#lanes`);
    await button(page, "New lane").click();
    for (const [name, error] of [["a b", "Use 1 to 64"], ["taken", "already a lane"]]) {
      await field(page, "Name").fill(name);
      await button(page, "Create").click();
      await see(page, error);
    }
    await field(page, "Name").fill("mine");
    await field(page, "Starts with").selectOption({ index: 1 });
    await button(page, "Create").click();
    await atVersion(page, 1);
    await button(field(page, "mine"), "Copy the base URL").click();
    await see(page, "Copied the base URL");
    assert.equal(await clipboard(page), `${proxy.url}/_chaos/via/mine`);
    await button(field(page, "mine"), "Browse in this lane").click();
    await openTab(page, "Rules");
    await button(page, "Delete flaky users").click();
    await atVersion(page, 2);
    assert.equal(await proxy.yaml(), SHOP);

    await page.evaluate(() => fetch("/users/3").then((response) => response.text()));
    await openTab(page, "Traffic");
    await see(rows(page), "/users/3");
    await field(page, "Lane").selectOption("");
    await see(page, "No traffic yet");
    await openTab(page, "Lanes");
    await button(page, "Delete the lane mine").click();
    await button(page, "Delete").click();
    await see(page, "Lane mine deleted");
    assert.deepEqual(await page.context().cookies(), []);
  },

  async "the token stays in memory, and the page reconnects after a restart with its draft"({ serve, open }) {
    const first = await serve(SHOP, { token: "sesame" });
    await first.hit("/before");
    const page = await open(first.dashboard);
    await field(page, "Token").fill("sesame");
    await page.keyboard.press("Enter");
    await see(page, "/before");
    await openTab(page, "YAML");
    await typeYaml(page, `${SHOP}# mine\n`);
    await openTab(page, "Traffic");
    const kept = await page.evaluate(
      () => [localStorage.length, sessionStorage.length, document.cookie, location.hash],
    );
    assert.deepEqual(kept, [0, 0, "", "#traffic"]);

    await first.close();
    await see(page, "Reconnecting");
    const second = await serve(SHOP, { token: "sesame", port: first.port });
    await second.hit("/after");
    await see(page, "/after");
    await hasRows(page, 1);
    await atVersion(page, 2);
    await button(page, "Review and apply").click();
    await button(page, "Apply").click();
    await atVersion(page, 3);
    assert.equal(await second.yaml(), `${SHOP}# mine\n`);
  },

  async "on a control port, test requests go to the proxy's port"({ serve, open }) {
    const proxy = await serve(SHOP, { controlPort: 0 });
    const page = await open(proxy.dashboard);
    await see(page, `curl -i ${proxy.url}/users/1`);
    await button(page, "Send a test request").click();
    await hasRows(page, 1);
  },

  async "approximated faults and a store that is down are named"({ stack, open }) {
    const app = createApp({ target: "demo", global: [{ name: "cut off", dropConnection: {} }] });
    const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, app);
    stack.defer(() => app.close().then(() => server.shutdown()));
    const page = await open(`http://127.0.0.1:${server.addr.port}/_chaos/#rules`);
    await see(page, "dropConnection in “cut off”");
    await see(field(page, "cut off"), "dropConnection is approximated");
    const down = { ok: false, store: "down", problems: ["the store is down"] };
    await page.route("**/health", (route) => route.fulfill({ json: down }));
    await see(page, "The store is down");
  },

  async "one instance's dashboard shows and edits a cluster"({ stack, open }) {
    const dir = await Deno.makeTempDir();
    stack.defer(() => Deno.remove(dir, { recursive: true }));
    await Deno.writeTextFile(`${dir}/chaos.yaml`, SHOP);
    const [a, b] = await Promise.all([0, 1].map(async () => {
      const run = launch({ dir, defer: (end) => stack.defer(end) }, [...MAIN, "--port", "0", "--store", "kv.db"]);
      return remote(`http://127.0.0.1:${await portOf(run)}`);
    }));
    const page = await open(a.dashboard);
    assert.deepEqual([await a.hit("/users/1"), await b.hit("/users/2")], [200, 503]);
    await hasRows(page, 2);
    await openTab(page, "Rules");
    await see(field(page, "flaky users"), "2 matched");
    await button(page, "Delete flaky users").click();
    await see(page, "This is version 2");
    assert.deepEqual([await b.hit("/users/1"), await b.hit("/users/2")], [200, 200]);
    await b.reload(SHOP.replace("flaky users", "made on the other"));
    await see(page, "made on the other");
    await atVersion(page, 3);
  },
};
