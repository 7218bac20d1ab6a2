// What a save of the config file replaces is offered back, however many versions lie between.
import assert from "node:assert/strict";
import { until } from "../support/clients.ts";
import { test } from "../support/world.ts";

const rules = (status) => `target: demo\nglobal:\n  - fail: { status: ${status} }\n`;

async function applyMany(proxy) {
  for (let status = 440; status <= 495; status++) {
    const headers = { "content-type": "application/yaml" };
    assert.equal((await proxy.send("/reload", { method: "POST", headers, body: rules(status) })).status, 200);
  }
}

async function saveOnDisk(t, proxy, status) {
  t.file("chaos.yaml", rules(status));
  await until(async () => (await proxy.send("/")).status === status);
  return (await proxy.api("lost")).losses.map(({ cause, yaml, base }) => ({ cause, yaml, base }));
}

test("work is offered with the rules that it was made from, after the history has let go of those", async (t) => {
  const proxy = await t.serve(["--config", t.file("chaos.yaml", rules(500))]);
  await applyMany(proxy);
  const { atRisk } = await proxy.api("lost");
  assert.deepEqual([atRisk.yaml, atRisk.base], [rules(495), rules(500)]);
  const first = { cause: "file", yaml: rules(495), base: rules(500) };
  assert.deepEqual(await saveOnDisk(t, proxy, 501), [first]);
  await applyMany(proxy);
  assert.deepEqual(await saveOnDisk(t, proxy, 502), [first, { ...first, base: rules(501) }]);
});

test("rules that were saved to the file are not lost, and are the base of what follows them", async (t) => {
  const proxy = await t.serve(["--config", t.file("chaos.yaml", rules(500))]);
  await proxy.send("/reload", { method: "POST", headers: { "content-type": "application/yaml" }, body: rules(418) });
  assert.equal((await proxy.send("/_chaos/save", { method: "POST" })).status, 200);
  await applyMany(proxy);
  assert.deepEqual(await saveOnDisk(t, proxy, 501), [{ cause: "file", yaml: rules(495), base: rules(418) }]);
  await applyMany(proxy);
  assert.equal((await proxy.send("/_chaos/save", { method: "POST" })).status, 200);
  assert.equal((await saveOnDisk(t, proxy, 502)).length, 1);
});
