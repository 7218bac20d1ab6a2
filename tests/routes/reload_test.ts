import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { mock } from "node:test";
import fc from "fast-check";
import { parse } from "yaml";
import { connect, range, until } from "../support/clients.ts";
import { failing } from "../support/cluster.ts";
import { test } from "../support/world.ts";

const YAML = { "content-type": "application/yaml" };
const STALLED =
  "POST /reload HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{";

test("a reload swaps the rules, starts the counts afresh, and answers in both originals' words", async (t) => {
  const config = { global: [{ failFirstN: { n: 1 } }] };
  const p = await t.proxy(config);
  await p.send("/x");
  const { json } = await p.reload({ ...config, port: 1 });
  assert.deepEqual([json.ok, json.version, typeof json.reloadMs, Number.isInteger(json.reload_ms)], [
    true,
    2,
    "number",
    true,
  ]);
  assert.match(json.warnings[0], /port 1 is ignored/);
  assert.deepEqual(await p.statuses(2), [503, 200]);
});

test("a refusal has the one shape, and changes nothing", async (t) => {
  const p = await t.proxy(failing(418));
  const refusals = [
    [400, p.reload.bind(p, { global: [{ nonsense: 1 }] })],
    [400, p.reload.bind(p, { target: p.url })],
    [400, p.reload.bind(p, { target: `localhost:${p.port}` })],
    [400, p.reload.bind(p, { ttlMs: 5 })],
    [400, p.reload.bind(p, { "x-pad": "x".repeat(3 << 20) })],
    [400, () => p.send("/reload", { body: "target: demo", headers: { "content-type": "application/json" } })],
    [412, p.reload.bind(p, { nonsense: 1 }, { "if-match": '"2"' })],
    [415, () => p.send("/_chaos/reload", { body: "{}", headers: { "if-match": '"2"' } })],
    [404, () => p.send("/_chaos/versions/7/restore", { method: "POST" })],
  ];
  for (const [status, attempt] of refusals) {
    const { json, ...reply } = await attempt();
    assert.deepEqual([reply.status, json.ok, json.version, typeof json.error, Array.isArray(json.issues)], [
      status,
      false,
      1,
      "string",
      true,
    ]);
  }
  assert.equal((await p.send("/x")).status, 418);
});

test("a reload holds its lock from its head to its swap, for its own lane only, until its client leaves", async (t) => {
  const p = await t.proxy();
  const stalled = await connect(t, p.port);
  stalled.write(STALLED);
  await until(async () => (await p.reload({}, { "if-match": '"0"' })).status === 409);
  assert.deepEqual([(await p.send("/reload", { body: "" })).status, (await p.lane("a")).status], [415, 200]);
  stalled.socket.destroy();
  await until(async () => (await p.reload({})).status === 200);
});

test("an upload that stalls is cut off", async (t) => {
  const p = await t.proxy();
  const stalled = await connect(t, p.port);
  mock.timers.enable({ apis: ["setTimeout"] });
  try {
    // The 100 shows that the wait has begun. A proxy in another process keeps its own time.
    stalled.write(STALLED.replace("\r\n", "\r\nExpect: 100-continue\r\n"));
    await once(stalled.socket, "data");
    mock.timers.tick(10_000);
  } finally {
    mock.timers.reset();
  }
  await until(() => stalled.ending);
  assert.match(stalled.text, /\r\nHTTP\/1.1 400[^]*within 10 s/);
  assert.equal((await p.reload({})).status, 200);
});

test("config gives the text back with its comments, validate changes nothing, and a restore is a new version", async (t) => {
  const p = await t.proxy(failing(418));
  const yaml = "# mine\ntarget: demo\nglobal: [fail, cors]\n";
  const { json } = await p.send("/_chaos/validate", { body: yaml, headers: YAML });
  assert.deepEqual([json.version, json.rules[0].sentence], [1, "Answers 503."]);
  assert.match(json.warnings[0], /global\[1\] is never reached/);

  await p.send("/reload", { body: yaml, headers: { ...YAML, "if-match": 'W/"0", "1"' } });
  const current = await p.send("/_chaos/config");
  assert.deepEqual([current.headers.etag, current.json.yaml], ['"2"', yaml]);
  await p.send("/_chaos/versions/1/restore", { method: "POST" });
  const { versions } = await p.api("versions");
  assert.deepEqual(versions.slice(1).map(({ version, source }) => [version, source]), [[2, "http"], [3, "restore"]]);
  assert.deepEqual([parse(versions[2].yaml).global[0].fail.status, (await p.send("/x")).status], [418, 418]);

  for (const _ of range(50)) await p.reload({});
  assert.deepEqual((await p.api("versions")).versions.map(({ version }) => version), range(50).map((i) => i + 4));
});

test("under load, good and bad reloads lose no request and never mix two versions", async (t) => {
  const tagged = (n) => ({
    global: [{ headerTransform: { request: { set: { "x-early": n } } } }, { latencyRange: { minMs: 0, maxMs: 3 } }],
    routes: { "/x": [{ headerTransform: { response: { set: { "x-late": n } } } }] },
  });
  const p = await t.proxy(tagged(1), { reply: (res, { headers }) => res.end(headers["x-early"]) });
  const agent = new http.Agent({ keepAlive: true });
  t.defer(() => agent.destroy());
  let version = 1;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.boolean(), { minLength: 10 }),
      fc.integer({ min: 2, max: 12 }),
      async (plan, clients) => {
        let going = true;
        const load = Promise.all(
          range(clients).map(async () => {
            for (let i = 0; going && i < 5000; i++) {
              const floor = version;
              const { text, headers } = await p.send("/x", { agent });
              assert.ok(
                text === headers["x-late"] && Number(text) >= floor,
                `${text} and ${headers["x-late"]}, after ${floor}`,
              );
            }
          }),
        );
        const reloads = async () => {
          for (const good of plan) {
            const { json } = await p.reload({ ...tagged(version + 1), ...!good && { nonsense: 1 } });
            assert.equal(json.version, good ? ++version : version);
          }
        };
        await Promise.all([load, reloads().finally(() => going = false)]);
      },
    ),
    { seed: 8, numRuns: 8, endOnFailure: true },
  );
});

test("a rule's sentence leaves out what no request reaches", async (t) => {
  const p = await t.rules({ fail: { status: 418 }, latency: 200, when: { first: 1 } });
  assert.match((await p.api("stats")).rules[0].sentence, /^Answers 418 \(.*\)\. It never gets as far as latency\.$/);
});
