// What reaches a host beyond this machine in a sweep. Its name leads, through a proxy of the test's, to a local server.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { startHttpProxy } from "../support/http_proxy.ts";
import { test } from "../support/world.ts";
import { reportFile, sweep } from "../sweep/support.ts";
import { entriesIn } from "./support.ts";

const API = `const remote = shared.api.replace("127.0.0.1", "api.remote.test");
  const get = (path, at = "get.js:1") => call(remote + path, { at });
  const send = (path, headers = {}, at = "send.js:1") => call(remote + path, post(headers, at));`;

async function sweepRemote(t, program, flags, { config = { discover: true }, proxy, ...given } = {}) {
  const upstream = { proxy: (proxy ?? await startHttpProxy(t)).url };
  const swept = await sweep(t, `${API} ${program}`, flags, { config: { ...config, upstream }, ...given });
  return { ...swept, seen: swept.shared.seen.map(({ method, url }) => `${method} ${url}`) };
}

const PAYS = `test("pays", async () => {
  const path = "/carts/" + crypto.randomUUID() + "/charges";
  assert.equal((await retry(() => send(path))).url, path);
});`;

test("a remote host gets each write once, its double write is found, and a recording sweeps the same", async (t) => {
  const [flags, file] = [["--faults", "error,lost-answer"], `${t.dir}/api.har`];
  const { bugs, seen, stdout, report } = await sweepRemote(t, PAYS, [...flags, "--record", file]);
  assert.deepEqual([bugs, seen.length], [["duplicate-write send.js:1"], 1], stdout);
  assert.match(stdout, /^Running.*\nReplayed from the first run's answers[^]*api.remote.test/);
  assert.match(JSON.stringify(report.trials), /--replay \S+trials\/recording.har/);
  assert.deepEqual([entriesIn(file).length, JSON.parse(reportFile(t, "trials/recording.har")).log.entries.length], [
    1,
    1,
  ]);
  const offline = await sweepRemote(t, PAYS, [...flags, "--replay", file]);
  assert.deepEqual([offline.bugs, offline.seen], [bugs, []], offline.stdout);
});

test("--live lets trials reach a host, but never with a production key", async (t) => {
  const flags = ["--faults", "lost-answer", "--live", "*.remote.test"];
  const { seen, stdout } = await sweepRemote(t, PAYS, flags);
  assert.ok(seen.length > 3 && /Live, so[^]*api.remote.test/.test(stdout), stdout);
  assert.ok(!existsSync(`${t.dir}/chaos-report/trials/recording.har`));
  const program =
    `test("pays", () => send("/charges", { authorization: "Basic " + btoa("sk_live_" + "madeUp1234:") }));`;
  const refused = await sweepRemote(t, program, flags);
  assert.deepEqual([refused.code, refused.seen], [2, []]);
  assert.match(refused.output, /production\s+key\s+\(sk_live_…\)/);
});

test("a test whose write goes round the proxy to a remote host runs once, unless that host is live", async (t) => {
  const stray = (what) => `emit("unswept", { what: "${what}", why: "it is pinned", frames: [], goesOut: true })`;
  const program = `
    test("pins", () => (${stray("POST https://pinned.test/pay")}, call("/a", { at: "a.js:1" })));
    test("reads", () => (${stray("GET https://pinned.test/")}, call("/b", { at: "b.js:1" })));
    test("local", () => (${stray("POST https://localhost:1/")}, call("/c", { at: "c.js:1" })));`;
  const { outcomes, report, shared } = await sweep(t, program, ["--faults", "error"]);
  assert.deepEqual(Object.keys(outcomes), ["GET /b error", "GET /c error"]);
  assert.equal(shared.runs.filter(({ tests }) => tests.includes("pins")).length, 1);
  assert.match(report.notSwept[0].why, /would write to a real host .it is pinned; --live pinned.test/);
  const live = await sweep(t, program, ["--faults", "error", "--live", "pinned.test"]);
  assert.equal(live.outcomes["GET /a error"], "not-retried");
  const whole = await sweep(t, `${stray("POST https://pinned.test/pay")}; await call("/a");`, []);
  assert.deepEqual([whole.code, whole.shared.runs.length], [2, 1]);
});

test("a host that is not swept is replayed all the same", async (t) => {
  const program =
    `test("orders", async () => { await retry(() => call("/users", { at: "a.js:1" })); await send("/mail"); });`;
  const { outcomes, seen } = await sweepRemote(t, program, ["--faults", "error,reset"], { config: {} });
  assert.deepEqual(outcomes, { "GET /users error": "survived", "GET /users reset": "survived" });
  assert.deepEqual(seen.filter((line) => line !== "GET /users"), ["POST /mail"]);
});

test("an unrecorded read goes out once, and an unrecorded write never, which leaves its trial inconclusive", async (t) => {
  const program = `
    test("reads", () => get("/a").catch(() => get("/spare", "spare.js:1")));
    test("writes", () => send("/b").catch(() => send("/undo", {}, "undo.js:1")).catch(() => null.crash));`;
  const { code, outcomes, report, seen } = await sweepRemote(t, program, ["--faults", "error,reset", "--jobs", "4"]);
  assert.deepEqual([code, seen], [0, ["GET /a", "POST /b", "GET /spare"]]);
  assert.deepEqual([outcomes["GET /a reset"], outcomes["POST /b reset"]], ["survived", "not-reached"]);
  assert.match(JSON.stringify(report.trials), /inconclusive.*no answer to POST \/undo/);
});

test("each test gets its own recorded answers, and one that cannot pass on them is left out and named", async (t) => {
  let count = 0;
  const reply = (res) => res.end(JSON.stringify({ count: ++count }));
  const program = `
    test("first", async () => assert.equal((await retry(() => get("/count", "a.js:1"))).count, 1));
    test("second", async () => {
      assert.equal((await retry(() => get("/count", "b.js:1"))).count, 2);
      assert.equal((await retry(() => get("/count", "b.js:1"))).count, 3);
    });
    test("differs", () => call(remote + "/pay", { method: "POST", body: "n=" + runs(), at: "c.js:1" }));`;
  const { outcomes, report, seen } = await sweepRemote(t, program, ["--faults", "cut"], { reply });
  assert.deepEqual([Object.values(outcomes), seen.length], [["survived", "survived"], 4]);
  assert.match(
    report.notSwept.find(({ what }) => what.endsWith("differs")).why,
    /not pass on the recording.*another body/,
  );
});

test("a host that was down in the first run stays down, so a test that puts up with that is still swept", async (t) => {
  const proxy = await startHttpProxy(t);
  await proxy.stop();
  const program = `test("finds", async () => {
    await assert.rejects(send("/metrics"), { code: "ECONNRESET" });
    await retry(() => call(shared.api + "/users", { at: "a.js:1" }));
  });
  test("needs its name unknown", () => assert.rejects(get("/x"), { code: "ENOTFOUND" }));`;
  const { outcomes, stdout, report } = await sweepRemote(t, program, ["--faults", "error", "--only", "/users"], {
    proxy,
  });
  assert.match(report.notSwept[0].why, /remote host was not reached.*api.remote.test/);
  assert.deepEqual(outcomes, { "GET /users error": "survived" }, stdout);
});

test("a sweep's tools do not look for their updates", async (t) => {
  const program = `shared.env = process.env; await call("/a");`;
  const { shared: { env } } = await sweep(t, program, ["--faults", "outage"]);
  assert.deepEqual([env.DENO_NO_UPDATE_CHECK, env.NPM_CONFIG_UPDATE_NOTIFIER], ["1", "false"]);
});
