import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { until } from "../support/clients.ts";
import { cluster, failing } from "../support/cluster.ts";
import { test } from "../support/world.ts";

function sqlite(t) {
  const db = new DatabaseSync(`${t.dir}/kv.db`);
  db.exec("PRAGMA busy_timeout = 10000");
  t.defer(() => db.close());
  return db;
}

async function withKv(t, use) {
  using kv = await Deno.openKv(`${t.dir}/kv.db`);
  return await use(kv);
}

const json = (value) => new TextEncoder().encode(JSON.stringify(value));

test("while the store is locked, counts are local and marked, changes get 503, and all recovers after", async (t) => {
  const [p] = await cluster(t, 1, { routes: { "/users": [{ failNth: { n: 2 } }] } });
  await p.send("/users");
  const db = sqlite(t);
  db.exec("BEGIN EXCLUSIVE");
  const counted = await p.send("/users");
  assert.deepEqual([counted.status, counted.headers["x-chaos-stale"]], [500, "true"]);
  assert.deepEqual([(await p.send("/")).status, (await p.reload(failing(418))).status, (await p.api("health")).store], [
    200,
    503,
    "down",
  ]);

  db.exec("ROLLBACK");
  await until(async () => (await p.api("health")).ok);
  assert.deepEqual([(await p.api("config")).version, (await p.entries()).length], [1, 3]);
  assert.equal((await p.reload(failing(418))).json.version, 2);
});

test("while the store cannot be read, the last rules go on, marked, until it is back", async (t) => {
  const [a, b] = await cluster(t, 2);
  await a.reload(failing(418));
  await b.send("/");
  const db = sqlite(t);
  db.exec("ALTER TABLE kv RENAME TO away");
  const stale = await until(() => b.send("/").then((reply) => reply.headers["x-chaos-stale"] && reply));
  assert.deepEqual([stale.status, (await b.lane("a")).status, (await b.api("health")).ok], [418, 503, false]);

  db.exec("ALTER TABLE away RENAME TO kv");
  await until(async () => (await b.api("health")).ok);
  await a.reload(failing(410));
  assert.deepEqual(await b.send("/").then(({ status, headers }) => [status, headers["x-chaos-stale"]]), [
    410,
    undefined,
  ]);
});

test("a record of a newer format, or a corrupt one, is refused and never overwritten", async (t) => {
  const [running] = await cluster(t, 1, failing(418));
  const [index, head] = [["chaos-edge", "index"], ["chaos-edge", "heads", ""]];
  const text = await withKv(
    t,
    async (kv) =>
      (await Array.fromAsync(kv.list({ prefix: ["chaos-edge", "data"] }))).find(({ key }) => key[3] === "texts").key,
  );
  const cases = [[head, json({ format: 3 }), /format 3.*upgrade/], [head, json("junk"), /corrupt/], [
    text,
    json({ target: "demo" }),
    /corrupt/,
  ], [index, json({ format: 3 }), /format 3/]];
  for (const [key, damaged, message] of cases) {
    const { value } = await withKv(t, (kv) => kv.get(key));
    await withKv(t, (kv) => kv.set(key, damaged));
    const { code, output } = await t.cli(["--store", "kv.db", "--port", "0", "--seed", "changed"]);
    assert.deepEqual([code, message.test(output)], [1, true], output);
    if (key !== text) {
      assert.deepEqual([(await running.reload({})).status, (await running.send("/")).status], [503, 418]);
    }
    assert.deepEqual((await withKv(t, (kv) => kv.get(key))).value, damaged);
    await withKv(t, (kv) => kv.set(key, value));
  }
  assert.equal((await running.reload({})).json.version, 2);
});

test("old versions and deleted lanes are removed from the store", async (t) => {
  const [p] = await cluster(t, 1);
  const count = (kind) =>
    withKv(
      t,
      async (kv) =>
        (await Array.fromAsync(kv.list({ prefix: ["chaos-edge", "data"] }))).filter(({ key }) => key[3] === kind)
          .length,
    );
  await p.lane("a", { global: [{ failNth: { n: 2 } }] });
  await p.send("/_chaos/via/a/");
  await p.send("/_chaos/lanes/a", { method: "DELETE" });
  for (let i = 0; i < 52; i++) await p.reload({});
  await until(async () => await count("texts") === 50 && await count("versions") === 50 && await count("counts") === 0);
});

test("an instance whose store file is deleted refuses changes and says so, and does not fork from a new one", async (t) => {
  const [p] = await cluster(t, 1, failing(418));
  for (const end of ["", "-wal", "-shm"]) rmSync(`${t.dir}/kv.db${end}`);
  await cluster(t, 1, failing(418));
  const refused = await p.reload({});
  assert.deepEqual([refused.status, /deleted or replaced/.test(refused.text)], [503, true]);
  assert.deepEqual([(await p.api("health")).store, (await p.send("/")).status], ["down", 418]);
});
