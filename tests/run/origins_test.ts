import assert from "node:assert/strict";
import { appendFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { send, until } from "../support/clients.ts";
import { test } from "../support/world.ts";
import { frames, probedRun, source } from "./fake_probe.ts";

const [A, B] = ["checks/shop.py::a", "checks/shop.py::b"];

const originsOf = async (probe, ...keys) =>
  (await probe.finish()).records.map(({ origin }) =>
    keys.length === 1 ? origin[keys[0]] : keys.map((key) => origin[key])
  );

test("a call is its test's only in that test's body, on every port of the proxy", async (t) => {
  const up = await t.upstream();
  const probe = await probedRun(t, { target: up.url, discover: true, services: { pay: { target: up.url } } });
  await probe.call(`${up.url}/a`, ["app.py:1"]);
  probe.emit("runner", { name: "pytest" });
  await probe.call(`${up.url}/a`, ["app.py:2"]);
  probe.emit("test-start", { test: A, file: source(t, "checks/shop.py") });
  await probe.call(`${up.url}/a`, ["app.py:3"]);
  probe.emit("phase", { test: A, phase: "body" });
  await probe.call(`${probe.env.CHAOS_URL}/a?b`, ["app.py:4", "checks/shop.py:9"], { timeoutMs: null });
  await probe.call(`${probe.env.CHAOS_URL_PAY}/a`, ["app.py:5"], { timeoutMs: 30 });
  await send(new URL(probe.env.CHAOS_URL).port, "/curl");
  probe.emit("phase", { test: A, phase: "teardown" });
  await probe.call(`${up.url}/a`, ["app.py:6"]);
  const plain = { test: null, during: null, isFixture: true, isProbed: true, testSite: null };
  const body = { ...plain, test: A, during: A, isFixture: false };
  assert.deepEqual((await probe.finish()).records.map(({ origin }) => origin), [
    { ...plain, isFixture: false, sites: ["app.py:1"] },
    { ...plain, sites: ["app.py:2"] },
    { ...plain, during: A, sites: ["app.py:3"] },
    { ...body, sites: ["app.py:4"], testSite: "checks/shop.py:9", timeoutMs: null },
    { ...body, sites: ["app.py:5"], timeoutMs: 30 },
    { ...body, sites: [], isProbed: false },
    { ...plain, during: A, sites: ["app.py:6"] },
  ]);
});

test("a call's test is its hint, or its process's, an ancestor's, or the only open one", async (t) => {
  const [up, probe] = await Promise.all([t.upstream(), probedRun(t)]);
  const call = (fields) => probe.call(`${up.url}/a`, [], fields);
  probe.emit("runner", { name: "jest" });
  for (const [pid, parent] of [[2, 1], [3, 1], [4, 2], [5, 4], [6, 1]]) probe.emit("process", { pid, parent });
  probe.begin(A, { pid: 2 });
  probe.begin(B, { pid: 3 });
  await call({ pid: 3 });
  await call({ pid: 5 });
  await call({ pid: 3, test: A });
  await call({ pid: 3, test: "no such test" });
  await call({ pid: 6 });
  probe.end(B, { pid: 3 });
  await call({ pid: 6 });
  await call({ pid: 3 });
  probe.begin(`${A}/sub`, { pid: 2, parent: A });
  await call({ pid: 2 });
  probe.end(`${A}/sub`, { pid: 2 });
  await call({ pid: 2 });
  const tests = [B, A, A, B, null, A, null, `${A}/sub`, A];
  assert.deepEqual(await originsOf(probe, "test", "isFixture"), tests.map((test, i) => [test, i === 6]));
});

test("equal requests are told apart by their port or their order, and none takes a call that was never sent", async (t) => {
  const [up, other, probe] = await Promise.all([t.upstream(), t.upstream(), probedRun(t)]);
  const get = async (
    wire,
  ) => (wire.text = "", wire.write("GET /a HTTP/1.1\r\nHost: h\r\n\r\n"), await until(() => wire.text));
  probe.begin(A);
  probe.tell("GET", `${up.url}/a`, ["never.py:1"]);
  probe.end(A);
  probe.begin(B);
  probe.tell("GET", `${other.url}/a`, ["never.py:2"]);
  const [first, second] = [await probe.connect(up.port), await probe.connect(up.port)];
  probe.tell("GET", `${up.url}/a`, ["app.py:1"], { localPort: first.socket.localPort });
  probe.tell("GET", `${up.url}/a`, ["app.py:2"], { localPort: second.socket.localPort });
  await get(second);
  await get(first);
  for (const line of [3, 4]) probe.tell("GET", `http://localhost:${up.port}/a`, [`app.py:${line}`]);
  await get(first);
  await get(first);
  probe.end(B);
  probe.begin(A);
  await get(first);
  // A retry from below the probe.
  await get(first);
  assert.deepEqual(
    await originsOf(probe, "sites"),
    [2, 1, 3, 4].map((n) => [`app.py:${n}`]).concat([["never.py:1"], ["never.py:1"]]),
  );
});

test("a call through a test's wrapper of the client is the app's, and one from a test's callback is not", async (t) => {
  const [up, probe] = await Promise.all([t.upstream(), probedRun(t)]);
  t.file("app.js", "const request = https.request(options);\nawait this.hooks.fetch(user);\n");
  probe.begin(A);
  for (const line of [1, 2]) await probe.call(`${up.url}/a`, ["app.test.js:5", `app.js:${line}`, "app.test.js:9"]);
  assert.deepEqual(await originsOf(probe, "sites", "testSite"), [[["app.js:1"], "app.test.js:9"], [
    [],
    "app.test.js:5",
  ]]);
});

test("a refusal at one of a name's addresses does not cost the call its origin", async (t) => {
  const [up, probe] = await Promise.all([t.upstream(), probedRun(t)]);
  probe.tell("GET", `http://localhost:${up.port}/a`, ["app.py:1"]);
  assert.deepEqual(await probe.route("::1", up.port), {});
  await send((await probe.route("127.0.0.1", up.port)).port, "/a");
  const { records, probes } = await probe.finish();
  assert.deepEqual([records[0].origin.sites, probes.unswept], [["app.py:1"], []]);
});

test("sites are the project's own lines inside the innermost test's frame", async (t) => {
  const [up, probe] = await Promise.all([t.upstream(), probedRun(t)]);
  for (const path of ["env/pyvenv.cfg", "sdk/src/runtime/proc.go", "src/shop/api.py", "packages/a/i.js"]) {
    source(t, path);
  }
  const libraries = [
    "node_modules/a/i.js:1",
    "env/bin/tool:1",
    "env/lib/site-packages/requests/api.py:1",
    "vendor/a/a.go:1",
    "sdk/src/net/http/client.go:1",
    "go/pkg/mod/a.example/b@v1.0.0/c.go:1",
  ];
  frames(t, libraries);
  symlinkSync(join(t.dir, "packages/a"), join(t.dir, "node_modules/linked"));
  const cases = [
    [
      [...libraries, "a.py:1", "a.py:1", "b/c.py:2", "tests/helper.py:3", "manage.py:4"],
      ["a.py:1", "b/c.py:2"],
      "tests/helper.py:3",
    ],
    [["x.test.ts:1", "a.py:2", "x.test.ts:3"], [], "x.test.ts:1"],
    [[".tox/py/lib/site-packages/shop/api.py:7", "conftest.py:1"], ["src/shop/api.py:7"], "conftest.py:1"],
    [["node_modules/linked/i.js:5", "a/b_test.go:1"], ["packages/a/i.js:5"], "a/b_test.go:1"],
    [["latest/contest.py:1"], ["latest/contest.py:1"], null],
  ];
  await probe.call(`${up.url}/a`, ["tests/main.py:1", "a.py:2"]);
  probe.begin(A);
  for (const [stack] of cases) await probe.call(`${up.url}/a`, stack);
  const foreign = ["node:internal/x", join(t.dir, "<string>"), probe.plan.events, import.meta.filename];
  await probe.call(`${up.url}/a`, [], { frames: foreign.map((file) => ({ file, line: 1 })) });
  assert.deepEqual(await originsOf(probe, "sites", "testSite"), [
    [["tests/main.py:1", "a.py:2"], null],
    ...cases.map(([, ...expected]) => expected),
    [[], null],
  ]);
});

test("the report has each test's result and ports, and survives lines that are no events", async (t) => {
  const [up, probe] = await Promise.all([t.upstream(), probedRun(t, { target: "demo" })]);
  const error = { type: "E", message: "m".repeat(50_000), frames: [], isAssertion: true, causes: [] };
  probe.emit("runner", { name: "pytest" });
  probe.emit("port", { port: 5432, listens: false });
  probe.emit("port", { port: probe.plan.routePort, listens: false });
  appendFileSync(probe.plan.events, `{"type":"call"}\nnot JSON\n${"x".repeat(5_000_000)}\n`);
  probe.begin(A);
  probe.emit("port", { port: 8080, listens: true });
  await probe.call(`${up.url}/a`);
  probe.end(A, { result: "failed", error });
  probe.begin(A);
  probe.end(A);
  probe.begin(B);
  probe.emit("note", { message: "An old library." });
  await until(() => probe.read("heard").endsWith("note\n"), "events to be heard with no request");
  const { runners, tests: [a, b], notes } = (await probe.finish()).probes;
  assert.deepEqual([runners, a.id, a.file, a.result, b.result], [
    ["pytest"],
    A,
    source(t, "checks/shop.py"),
    "failed",
    "unfinished",
  ]);
  assert.equal(a.error.message.length, 10_000);
  assert.deepEqual(a.ports.map(({ port }) => port).sort(), [8080, 5432, up.port].sort());
  assert.deepEqual(b.ports, [{ port: 5432, listens: false }]);
  assert.match(notes.join("|"), /^A probe wrote a line that is no event[^|]*\|An old library\.$/);
});

test("the app's calls that went round the proxy are listed once, with the reason, and fixtures' are not", async (t) => {
  const [up, gone] = await Promise.all([t.upstream(), t.upstream()]);
  await gone.stop();
  for (
    const [discover, local, why] of [[false, up, /local server that the config does not name/], [
      true,
      gone,
      /nothing was listening/,
    ]]
  ) {
    const probe = await probedRun(t, { target: "demo", discover });
    probe.tell("GET", "https://seed.example/", ["seed.py:1"]);
    probe.emit("runner", { name: "pytest" });
    probe.tell("GET", "https://fixture.example/", ["app.py:1"]);
    probe.begin(A);
    for (const page of [1, 2]) probe.tell("GET", `https://api.example/users?page=${page}`, ["app.py:2"]);
    probe.tell("GET", "https://own.example/", ["checks/shop.py:1"]);
    await probe.call(`${local.url}/a`, ["app.py:3"]);
    await probe.call(`${probe.env.CHAOS_URL}/_chaos/health`, ["app.py:4"]);
    probe.emit("unswept", { what: "responses", why: "it mocks the client", frames: frames(t, ["checks/shop.py:5"]) });
    const unswept = (await probe.finish()).probes.unswept.sort((a, b) => a.site.localeCompare(b.site));
    assert.deepEqual(unswept.map(({ what, site, test }) => [what, site, test]), [
      ["GET https://api.example/users", "app.py:2", A],
      [`GET ${local.url}/a`, "app.py:3", A],
      ["responses", "checks/shop.py:5", A],
    ]);
    assert.match(unswept[0].why, /--intercept api\.example/);
    assert.match(unswept[1].why, why);
  }
});
