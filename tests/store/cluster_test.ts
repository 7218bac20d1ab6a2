import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import process from "node:process";
import { flood, range, sleep, until } from "../support/clients.ts";
import { cluster, failing } from "../support/cluster.ts";
import { isAlive } from "../support/processes.ts";
import { test } from "../support/world.ts";

test("a change that has answered is in force on every instance, with one seed and one history", async (t) => {
  const [a, b] = await cluster(t, 2);
  for (const status of [401, 402, 403]) {
    await b.send("/");
    await a.reload(failing(status));
    assert.equal((await b.send("/")).status, status);
  }
  await Promise.all(
    range(10).map(async (i) => assert.equal((await [a, b][i % 2].lane(`l${i}`, failing(410 + i))).status, 200)),
  );
  for (const i of range(10)) assert.equal((await [b, a][i % 2].send(`/_chaos/via/l${i}/`)).status, 410 + i);
  await b.send("/_chaos/lanes/l0", { method: "DELETE" });
  assert.equal((await a.send("/_chaos/via/l0/")).headers["x-chaos-error"], "unknown-lane");
  assert.equal((await b.send("/_chaos/versions/2/restore", { method: "POST" })).json.version, 5);
  assert.deepEqual([await a.api("config"), await a.api("versions")], [await b.api("config"), await b.api("versions")]);
});

test("racing reloads never fork a version, and If-Match lets only one through", async (t) => {
  const instances = await cluster(t, 3);
  const won = new Map();
  for (const round of range(6)) {
    const headers = round % 2 ? { "if-match": `"${(await instances[0].api("config")).version}"` } : {};
    const replies = await Promise.all(instances.map((one, i) => one.reload(failing(400 + round * 3 + i), headers)));
    const winners = [...replies.entries()].filter(([, { status }]) => status === 200);
    assert.ok(
      winners.length >= 1 && (round % 2 === 0 || winners.length === 1) &&
        replies.every(({ status }) => [200, 409, 412].includes(status)),
    );
    for (const [i, { json }] of winners) {
      won.set(json.version, won.has(json.version) ? assert.fail("a fork") : 400 + round * 3 + i);
    }
    for (const one of instances) assert.equal((await one.send("/")).status, won.get(Math.max(...won.keys())));
  }
});

test("counts are exact across instances, and journal, stats and verdict cover them all", async (t) => {
  const routes = {
    "/users/1": [{ failNth: { n: 4 } }],
    "/users/2": [{ rateLimit: { limit: 7, windowMs: "1h" } }],
    "/users/3": [{ when: { skip: 3, first: 9, per: "url" }, fail: {} }],
    "/orders": [{ when: { first: 1 }, dropConnection: { phase: "response" } }],
  };
  const [a, b] = await cluster(t, 2, { routes });
  const failures = await Promise.all([1, 2, 3].map(async (id) => {
    const replies = await Promise.all(range(40).map((i) => [a, b][i % 2].send(`/users/${id}?n=${id === 3 ? "" : i}`)));
    return replies.filter(({ status }) => status !== 200).length;
  }));
  assert.deepEqual(failures, [10, 33, 9]);
  await until(async () => (await b.entries()).length === 120 && (await a.api("stats")).requests === 120);
  assert.deepEqual((await a.api("stats")).rules.map(({ fired }) => fired), [10, 33, 9, 0]);

  const { cursor } = await b.api("journal");
  await a.send("/_chaos/journal", { method: "DELETE" });
  for (const one of [a, b]) {
    await one.send("/orders?token=hunter2", { json: {}, headers: { authorization: "hunter2" } }).then(() => sleep(30));
  }
  await until(async () => (await a.entries(`after=${cursor}`)).length === 2 && (await b.entries()).length === 2);
  assert.deepEqual([await a.entries(), (await b.api("verdict")).findings[0].kind], [
    await b.entries(),
    "duplicate-write",
  ]);
});

test("a finding across instances outlasts the shared journal and those instances, until a reset on any", async (t) => {
  const config = { routes: { "POST /orders": [{ when: { first: 1 }, dropConnection: { phase: "response" } }] } };
  const [a, b] = await cluster(t, 2, config);
  const pay = (one) => one.send("/orders", { json: {} }).then(({ status }) => sleep(30, status));
  const found = async (one) => (await one.api("verdict")).findings.map(({ kind, count }) => [kind, count]);
  await pay(a);
  await pay(b);
  await sleep(1500);
  await flood(t, b.port, 16_000);
  for (const one of [a, b]) process.kill(one.run.child.pid, "SIGTERM");
  await Promise.all([a.run.exited, b.run.exited]);

  const [c, d] = await cluster(t, 2, config);
  assert.ok((await c.api("journal?limit=1")).dropped > 2);
  assert.deepEqual(await found(c), [["duplicate-write", 1]]);
  assert.deepEqual((await d.send("/_chaos/reset", { method: "POST" })).json, { ok: true, version: 1 });
  assert.deepEqual([await found(c), (await c.api("stats")).requests], [[], 0]);
  assert.deepEqual([await pay(c), await pay(d)], [null, 201]);
  await until(async () => (await found(d)).length === 1);
});

test("after a restart the stored config wins, unless the file has changed; a save is one version for all", async (t) => {
  const [first] = await cluster(t, 1);
  await first.reload(failing(418));
  await first.lane("mine", failing(410));
  await first.run.kill();
  const [second] = await cluster(t, 1);
  assert.deepEqual([(await second.send("/")).status, (await second.api("config")).version], [418, 2]);
  await second.run.kill();

  const [a, b] = await cluster(t, 2, failing(402));
  assert.deepEqual([
    (await b.send("/")).status,
    (await b.api("config")).version,
    (await b.send("/_chaos/via/mine/")).status,
  ], [402, 3, 410]);
  t.file("chaos.yaml", JSON.stringify({ target: "demo", ...failing(403) }));
  await until(async () => (await a.send("/")).status === 403);
  await sleep(500);
  assert.equal((await b.api("config")).version, 4);
});

test("an instance killed in mid-reload leaves the old rules or the new, whole, and loses nothing that it acknowledged", async (t) => {
  const [witness] = await cluster(t, 1);
  const large = (n) => ({ global: [{ fail: { body: `${n} `.repeat(300_000) } }] });
  let before = (await witness.send("/")).text;
  const kv = await Deno.openKv(`${t.dir}/kv.db`);
  t.defer(() => kv.close());
  const rows = async (kind) =>
    (await Array.fromAsync(kv.list({ prefix: ["chaos-edge", "data"] }))).filter(({ key }) => key[3] === kind).length;
  const seen = new Set();
  // A kill follows the first write of the text, or the commit. The store itself then shows where it landed.
  for (let n = 0; !(seen.has("before the commit") && seen.has("before the answer")); n++) {
    assert.ok(n < 40, `kills landed only ${[...seen]}`);
    const [victim] = await cluster(t, 1);
    const awaited = seen.has("before the commit") ? "versions" : "texts";
    const [versions, count] = [await rows("versions"), await rows(awaited)];
    const reload = victim.reload(large(n));
    while (await rows(awaited).catch(() => count) === count) continue;
    await victim.run.kill();
    const [isCommitted, isAcknowledged] = [await rows("versions") > versions, (await reload).status === 200];
    seen.add(isAcknowledged ? "afterwards" : isCommitted ? "before the answer" : "before the commit");
    await sleep(150);
    const { text, headers } = await witness.send("/");
    assert.ok(isCommitted || !isAcknowledged);
    assert.ok(text === (isCommitted ? large(n).global[0].fail.body : before) && !headers["x-chaos-stale"]);
    before = text;
  }
});

test("an instance does not run a stored script that it would not take over HTTP", async (t) => {
  const [strict] = await cluster(t, 1);
  const [open] = await cluster(t, 1, {}, ["--allow-scripts"]);
  const scripted = { global: [{ bodyTransform: { response: "() => ({ ran: true })" } }] };
  await open.reload(scripted);
  await open.lane("a", scripted);
  const [late] = await cluster(t, 1);
  for (const one of [strict, late]) {
    const { json, headers } = await one.send("/users/1");
    assert.deepEqual([json.id, headers["x-chaos-stale"], (await one.api("health")).ok], [1, "true", false]);
    assert.equal((await one.send("/_chaos/via/a/")).status, 400);
    assert.match(one.run.output, /--allow-scripts/);
  }
  assert.equal((await late.reload({})).status, 200);
  assert.equal((await strict.send("/")).headers["x-chaos-stale"], undefined);
});

if (process.platform === "linux") {
  test("workers act as one, a dead one is replaced, and a signal stops all and removes their store", async (t) => {
    const p = await t.serve(["--workers", "2"], { env: { TMPDIR: t.dir } });
    const pids = /workers: (.*)/.exec(p.run.stdout)[1].split(" ").map(Number);
    await p.reload({ global: [{ failNth: { n: 3 } }] });
    assert.deepEqual(await p.statuses(9, "/"), range(9).map((i) => i % 3 === 2 ? 500 : 200));
    const seen = new Set();
    const meet = (count) =>
      until(async () => seen.add((await p.api("health"))?.instance ?? [...seen][0]).size === count);
    await meet(2);
    process.kill(pids[0], "SIGKILL");
    await meet(3);
    assert.deepEqual(await p.statuses(3, "/"), [200, 200, 500]);
    process.kill(p.run.child.pid, "SIGTERM");
    assert.equal((await p.run.exited).code, 0);
    assert.deepEqual([
      isAlive(pids[1]),
      [...Deno.readDirSync(t.dir)].filter(({ name }) => name.startsWith("chaos-edge")),
    ], [false, []]);
  });

  test("a replaced worker joins the rules in force, with the file's scripts, whatever the file now holds", async (t) => {
    const scripted = (status) => ({ global: [{ bodyTransform: { response: "() => 'ran'" } }, { fail: { status } }] });
    const save = (config) => t.file("chaos.yaml", JSON.stringify({ target: "demo", ...config }));
    const replace = async (p) => {
      const before = (await p.api("health")).instance;
      const children = readFileSync(`/proc/${p.run.child.pid}/task/${p.run.child.pid}/children`, "utf8");
      process.kill(parseInt(children), "SIGKILL");
      await until(async () => ((await p.api("health"))?.instance ?? before) !== before);
      const { status, text, headers } = await p.send("/");
      return [status, text, headers["x-chaos-stale"]];
    };
    save({});
    const watching = await t.serve(["--workers", "1"], { env: { TMPDIR: t.dir } });
    save(scripted(401));
    await until(() => /is now version 2/.test(watching.run.output));
    await watching.reload(scripted(418));
    t.file("chaos.yaml", "target: [");
    assert.deepEqual(await replace(watching), [418, "ran", undefined]);
    save(scripted(402));
    await until(async () => (await watching.send("/")).status === 402);

    const fixed = await t.serve(["--workers", "1", "--no-watch"], { env: { TMPDIR: t.dir } });
    await fixed.reload(scripted(418));
    save(failing(500));
    assert.deepEqual(await replace(fixed), [418, "ran", undefined]);
  });

  test("workers do not outlive a supervisor that is killed", async (t) => {
    const p = await t.serve(["--workers", "1"], { env: { TMPDIR: t.dir } });
    process.kill(p.run.child.pid, "SIGKILL");
    await until(() => !isAlive(/workers: (\d+)/.exec(p.run.stdout)[1]));
  });
}

test("stats count a request that is still open, and clearing the journal clears what others have yet to share", async (t) => {
  const [a, b] = await cluster(t, 2, { routes: { "/ever": ["hang"] } });
  const held = a.send("/ever");
  await until(async () => (await b.api("stats")).rules[0].fired === 1);
  await a.send("/");
  await b.send("/_chaos/journal", { method: "DELETE" });
  assert.deepEqual(await a.entries(), []);
  await Promise.all([a.run.kill(), held]);
});

test("making expired lanes again does not conflict with another instance's sweeping them away", async (t) => {
  const [a, b] = await cluster(t, 2);
  await Promise.all(range(4).map((i) => b.lane(`old${i}`, { ttlMs: 1000 })));
  await until(async () => (await a.api("lanes")).lanes.length === 0);
  const replies = await Promise.all([a.lane("new"), ...range(4).map((i) => b.lane(`old${i}`))]);
  assert.deepEqual(replies.map(({ status }) => status), Array(5).fill(200));
});
