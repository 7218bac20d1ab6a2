import assert from "node:assert/strict";
import { range, until } from "../support/clients.ts";
import { failing } from "../support/cluster.ts";
import { KvServer } from "../support/kv_server.ts";
import { test } from "../support/world.ts";

function distant(t, config = {}) {
  t.file("chaos.yaml", JSON.stringify({ target: "demo", ...config }));
  return new KvServer(t);
}

function forget(kv, part) {
  for (const key of kv.rows.keys()) if (key.includes(part)) kv.rows.delete(key);
}

test("a write whose reply is lost happens once: a first start, a reload, a lane, a count, entries and a clear", async (t) => {
  const kv = distant(t);
  const losing = async (part, action) => {
    kv.loseReplyTo = part;
    const result = await action();
    assert.equal(kv.loseReplyTo, undefined, part);
    return result;
  };
  const p = await losing("heads", () => kv.join(t));
  const reloaded = await losing("heads", () => p.reload({ global: [{ failFirstN: { n: 1 } }] }));
  assert.deepEqual([reloaded.status, reloaded.json.version], [200, 2]);
  assert.equal((await losing("heads", () => p.lane("a", failing(418)))).status, 200);
  assert.deepEqual(await losing("counts", () => p.statuses(2, "/users")), [503, 200]);
  assert.equal((await losing("batches", () => p.send("/_chaos/via/a/").then(() => p.entries("lane=a")))).length, 1);
  await p.entries();
  assert.equal((await losing("log", () => p.send("/_chaos/journal", { method: "DELETE" }))).status, 204);
  const other = await kv.join(t);
  assert.deepEqual([await other.entries(), (await other.send("/_chaos/via/a/")).status], [[], 418]);
});

test("a store that has lost a config's text takes the file's, and the lane's when it is applied again", async (t) => {
  const kv = distant(t, failing(410));
  const first = await kv.join(t);
  await Promise.all(["a", "b"].map((id) => first.lane(id, failing(418))));
  forget(kv, "data");
  const p = await kv.join(t);
  const { status, headers } = await p.send("/");
  assert.deepEqual([status, headers["x-chaos-stale"], (await p.api("health")).ok], [410, undefined, false]);
  assert.equal((await p.lane("a", failing(419))).status, 200);
  assert.equal((await p.send("/_chaos/lanes/b", { method: "DELETE" })).status, 204);
  assert.deepEqual([(await first.send("/_chaos/via/a/")).status, (await p.api("health")).ok], [419, true]);
  assert.deepEqual((await p.api("versions")).versions.map(({ version }) => version), [2]);
});

test("a verdict waits for what another instance has just served, in each of many lanes", async (t) => {
  const kv = distant(t);
  const [a, b] = [await kv.join(t), await kv.join(t)];
  const lanes = range(40).map((i) => `lane-${i}`);
  const rules = { global: [{ when: { first: 1 }, fail: { phase: "response" } }] };
  await Promise.all(lanes.map((id) => a.lane(id, rules)));
  kv.roundTripMs = 90;
  const found = await Promise.all(lanes.map(async (id) => {
    await a.statuses(2, `/_chaos/via/${id}/orders`, { json: {} });
    const { findings, warnings } = await b.api(`verdict?lane=${id}`);
    return [findings.map(({ kind }) => kind), warnings];
  }));
  assert.deepEqual(found, lanes.map(() => [["duplicate-write"], []]));
});

test("a verdict says when an instance was lost with traffic to store, until the journal is cleared", async (t) => {
  const kv = distant(t);
  const [a, b] = [await kv.join(t), await kv.join(t)];
  const isBusy = () => [...kv.rows.keys()].some((key) => key.includes("progress"));
  await until(() => a.send("/users").then(isBusy));
  kv.isDown = true;
  a.run.child.kill("SIGKILL");
  await a.run.exited;
  kv.isDown = false;
  const missing = async (query = "") =>
    (await b.api(`verdict${query}`)).warnings.filter((text) => /missing/.test(text));
  assert.match(String(await missing()), /1 instance stopped storing/);
  await b.lane("later");
  assert.deepEqual(await missing("?lane=later"), []);
  await b.send("/_chaos/reset", { method: "POST" });
  assert.deepEqual(await missing(), []);
});

test("a shutdown stores every lane's entries, or says how many it could not", async (t) => {
  const kv = distant(t);
  const [a, b] = [await kv.join(t), await kv.join(t)];
  const lanes = range(30).map((i) => `lane-${i}`);
  await Promise.all(lanes.map((id) => a.lane(id)));
  kv.roundTripMs = 90;
  await Promise.all(lanes.map((id) => a.statuses(3, `/_chaos/via/${id}/users`)));
  a.run.child.kill("SIGTERM");
  assert.doesNotMatch((await a.run.exited).output, /WARNING/);
  assert.deepEqual(
    await Promise.all(lanes.map(async (id) => (await b.entries(`lane=${id}`)).length)),
    lanes.map(() => 3),
  );

  kv.isDown = true;
  await b.statuses(2, "/users");
  b.run.child.kill("SIGTERM");
  assert.match((await b.run.exited).output, /WARNING: the store did not confirm 2 requests before shutdown/);
});

test("an instance that starts does not load the lanes that have expired", async (t) => {
  const kv = distant(t);
  const first = await kv.join(t);
  await first.lane("brief", { ttlMs: 1 });
  const { epoch } = JSON.parse(new TextDecoder().decode([...kv.rows].find(([key]) => key.includes("brief"))[1].value));
  forget(kv, epoch);
  assert.deepEqual((await (await kv.join(t)).api("health")).problems, []);
});

test("an instance goes quiet after a corrupt log has refused its entries, and tells of them once it is restored", async (t) => {
  const kv = distant(t, failing(418));
  const p = await kv.join(t);
  await p.send("/");
  await p.entries();
  const [, log] = [...kv.rows].find(([key]) => key.includes("log"));
  const { value } = log;
  log.value = new Uint8Array(1);
  await p.statuses(2, "/");
  assert.equal((await p.send("/_chaos/journal")).status, 503);
  await until(() => ![...kv.rows.keys()].some((key) => key.includes("progress")));
  log.value = value;
  assert.match(String((await p.api("verdict")).warnings), /2 (entries|requests)/);
  assert.deepEqual((await (await kv.join(t)).api("stats")).rules.map(({ fired }) => fired), [3]);
});
