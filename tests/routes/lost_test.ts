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

test("with a store, a rule that was deleted on purpose is not offered back", async (t) => {
  const args = ["--config", t.file("chaos.yaml", rules(500)), "--store", `${t.dir}/kv.db`];
  const first = await t.serve(args);
  for (const body of [`${rules(418)}  - latency: 1\n`, rules(418)]) {
    await first.send("/reload", { method: "POST", headers: { "content-type": "application/yaml" }, body });
  }
  await first.run.kill();
  const second = await t.serve(args);
  assert.deepEqual((await second.api("lost")).losses, []);
  assert.deepEqual(await saveOnDisk(t, second, 501), [{ cause: "file", yaml: rules(418), base: rules(500) }]);
});

test("with a store, work that a changed file replaces at a restart is offered too", async (t) => {
  const args = ["--config", t.file("chaos.yaml", rules(500)), "--store", `${t.dir}/kv.db`];
  const first = await t.serve(args);
  await applyMany(first);
  await first.run.kill();
  t.file("chaos.yaml", rules(501));
  const { losses } = await (await t.serve(args)).api("lost");
  // Nothing holds the file's old rules any more, so none are claimed to be the base.
  assert.deepEqual(losses.map(({ yaml, base }) => [yaml, base]), [[rules(495), null]]);
});
