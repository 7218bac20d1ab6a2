// What a sweep makes of a suite whose tests and lines it knows.
import assert from "node:assert/strict";
import { test } from "../support/world.ts";
import { respond, standardReply } from "../support/upstreams.ts";
import { reportFile, sweep } from "./support.ts";

const discover = { config: { discover: true } };
const ERROR = ["--faults", "error"];
const LOST = ["--faults", "lost-answer"];
const API = `const get = (path, ...at) => call(shared.api + path, { at });
  const pay = (...at) => retry(() => call(shared.api + "/charges", post({}, at)));`;

const whyNot = ({ notSwept }) => Object.fromEntries(notSwept.map(({ what, why }) => [what.replace(/^.* > /, ""), why]));

test("a bug names its line and its test once, and its trials run only that test", async (t) => {
  const program = `${API}
    test("sums", () => {});
    test("finds", () => retry(() => get("/users/1", "users.js:4")));
    test("pays", () => pay("pay.js:7", "checkout.js:2"));
    test("pays again", () => pay("pay.js:7", "checkout.js:2"));`;
  const { code, report, stdout, shared } = await sweep(t, program, ["--faults", "lost-answer,cut"], discover);
  assert.deepEqual([
    code,
    report.bugs.map(({ headline: _, fix: __, details: ___, effect: _e, source: _s, ...bug }) => bug),
  ], [3, [{
    id: /^duplicate-write POST \/charges in pay.js ~\w{6}$/.exec(report.bugs[0].id)[0],
    kind: "duplicate-write",
    site: "pay.js:7",
    callers: ["checkout.js:2"],
    endpoints: ["POST /charges"],
    tests: ["app.test.js > pays"],
    trials: ["POST /charges lost-answer", "POST /charges cut"],
    accepted: false,
  }]]);
  assert.match(
    stdout,
    /Bug 1: duplicate-write at pay.js:7\n[^]*Called from: checkout.js:2\nTest: app.test.js > pays\n/,
  );
  assert.match(report.trials[0].replay, /run --config \S+ --test 'app.test.js > pays' -- suite$/);
  assert.match(
    reportFile(t, report.trials[0].config),
    /discover: true[^]*test: app.test.js > pays\n[^]*site: pay.js:7/,
  );
  const ran = shared.runs.map(({ tests }) => tests.join());
  assert.deepEqual(ran.slice(0, 2), ["sums,finds,pays,pays again", "finds,pays,pays again"]);
  // Each alone, then two trials, and one more run for the bug that both show.
  assert.deepEqual(ran.slice(2).sort(), [...Array(3).fill("finds"), ...Array(4).fill("pays")]);
});

test("callers of one endpoint, a later page and another kind of answer are each tried", async (t) => {
  const program = `${API}
    const lax = (...call) => get(...call).catch(() => {});
    test("strict", () => retry(() => get("/bans", "http.js:1", "http.js:9", "strict.js:2", "a.js:1")));
    test("strict from elsewhere", () => retry(() => get("/bans", "http.js:1", "http.js:9", "strict.js:2", "b.js:1")));
    test("lax", () => lax("/bans", "http.js:1", "http.js:9", "lax.js:5"));
    test("own line", () => lax("/bans", "own.js:3"));
    test("pages", async () => { for (const page of [1, 2, 3]) await lax("/items?page=" + page, "http.js:1", "list.js:4"); });
    test("refused", () => lax("/items?page=bad", "http.js:1", "list.js:4"));`;
  const reply = (res, request) =>
    request.url.endsWith("bad") ? respond({}, "{}", 400)(res) : standardReply(res, request);
  const { report } = await sweep(t, program, ERROR, { ...discover, reply });
  assert.deepEqual(
    report.trials.map(({ id, site, test, timeline }) => [id, site, test.slice(14), timeline[0].request]),
    [
      ["GET /bans error", "strict.js:2", "strict", "GET /bans"],
      ["GET /bans error@2", "lax.js:5", "lax", "GET /bans"],
      ["GET /bans error@3", "own.js:3", "own line", "GET /bans"],
      ["GET /items error", "http.js:1", "pages", "GET /items?page=1"],
      ["GET /items error@2", "http.js:1", "pages", "GET /items?page=2"],
      ["GET /items error@3", "http.js:1", "refused", "GET /items?page=bad"],
    ],
  );
});

test("an outage meets the retries too, from whatever line they come, and spares what came before", async (t) => {
  const program = `${API}
    test("both", async () => {
      await get("/a", "first.js:1");
      await get("/a", "second.js:1").catch(() => get("/a", "second.js:2"));
    });`;
  const { report } = await sweep(t, program, ["--faults", "outage", "--depth", "1"], discover);
  assert.deepEqual(report.trials.map(({ outcome, timeline }) => [outcome, timeline.length]), [["failed", 1], [
    "failed",
    2,
  ]]);
});

test("fixtures' calls and a test's own meet no fault, and the report says so", async (t) => {
  const program = `${API}
    beforeEach(() => get("/users/1", "users.js:4"));
    test("finds", async () => {
      await get("/users/1");
      await retry(() => get("/users/1", "users.js:4"));
      await call("http://127.0.0.1:" + shared.closed + "/mail?to=ann", post({}, "mail.js:8")).catch(() => {});
      await get("/debug");
    });`;
  const { port: closed, stop } = await t.upstream();
  await stop();
  const { outcomes, report, stdout } = await sweep(t, program, ["--faults", "error,reset"], { ...discover, closed });
  assert.deepEqual(outcomes, { "GET /users/:id error": "survived", "GET /users/:id reset": "survived" });
  assert.deepEqual(report.notSwept.map(({ what, why }) => `${what}: ${why.split(";")[0]}`), [
    `POST http://127.0.0.1:${closed}/mail: nothing was listening there`,
    "GET /users/:id: a fixture makes this call",
    "GET /users/:id: a test makes this call itself",
    "GET /debug: a test makes this call itself",
  ]);
  assert.match(stdout, /Not swept, as nothing was listening[^]*POST http:\/\/127.0.0.1:\d+\/mail, at mail.js:8/);
});

test("a test's own calls are swept where their service is named and nothing else calls it", async (t) => {
  const own = `test("own", () => retry(() => call("/own")));`;
  assert.deepEqual((await sweep(t, own, ERROR)).outcomes, { "GET /own error": "survived" });
  const both = `${own} test("app", () => retry(() => call("/app", { at: "app.js:1" })));`;
  assert.deepEqual((await sweep(t, both, ERROR)).outcomes, { "GET /app error": "survived" });
});

test("tests that fail, are flaky or mind the proxy are left out and named, and the rest are swept", async (t) => {
  const program = `${API}
    test("broken", async () => { await pay("pay.js:7"); throw new TypeError("no such thing"); });
    test("fails first", async () => { await get("/a", "a.js:1"); if (runs() === 1) throw new Error("now"); });
    test("fails later", async () => { await get("/b", "b.js:1"); if (runs() === 2) throw new Error("now"); });
    test("minds", async () => { await get("/c", "c.js:1"); if (runs() !== 3) throw new Error("changed"); });
    test("pays", () => pay("pay.js:7"));`;
  const { code, report } = await sweep(t, program, LOST, discover);
  assert.deepEqual([code, report.trials.map(({ test }) => test)], [3, ["app.test.js > pays"]]);
  assert.deepEqual(whyNot(report), {
    "broken": "it fails with no fault (TypeError: no such thing)",
    "fails first": "it is flaky: with no fault, it passed once and failed once",
    "fails later": "it is flaky: with no fault, it passed once and failed once",
    "minds": "it passes only if its calls do not go through the proxy",
    "GET /b": "no test makes this call again when it is run apart from the others",
  });
});

test("a suite with no call that can be swept says why", async (t) => {
  const own = await sweep(t, `${API} test("a", () => get("/x"));`, [], discover);
  assert.deepEqual([own.code, /a test makes this call itself:\s+GET \/x/.test(own.output)], [2, true], own.output);
  const failing = await sweep(
    t,
    `${API} test("a", async () => { await pay("a.js:1"); throw new Error("no"); });`,
    [],
    discover,
  );
  assert.deepEqual([failing.code, /fails with no fault/.test(failing.output)], [2, true], failing.output);
});

test("a test that passes only after others is run with them, and only it meets the fault", async (t) => {
  const program = `${API}
    let user, session;
    test("makes a user", () => user = 1, "a.test.js");
    test("logs in", () => session = get("/login", "login.js:1"), "b.test.js");
    test("pays", async () => { if (!session) throw new Error("no session"); await pay("pay.js:7"); }, "b.test.js");
    test("reads", async () => { if (!user) throw new Error("no user"); await retry(() => get("/login", "me.js:1")); }, "c.test.js");`;
  const { bugs, outcomes, report } = await sweep(t, program, LOST, discover);
  assert.deepEqual([bugs, outcomes["GET /login lost-answer@2"], report.notSwept], [
    ["duplicate-write pay.js:7"],
    "survived",
    [],
  ]);
  assert.match(report.trials[0].replay, /--test 'b.test.js > logs in' --test 'b.test.js > pays' --/);
});

test("a shortcut serves the trials if the test passes by it, and a bug is confirmed without it", async (t) => {
  const commandsOf = async (more) => {
    const program = `${API} test("pays", async () => { ${more}; await pay("pay.js:7"); });`;
    const { bugs, shared } = await sweep(t, program, ["--faults", "error,lost-answer", "--jobs", "1"], {
      ...discover,
      hasShortcut: true,
    });
    assert.deepEqual(bugs, ["duplicate-write pay.js:7"]);
    return shared.runs.slice(2).map(({ command }) => command[0]).join(" ");
  };
  assert.equal(await commandsOf(""), "shortcut shortcut shortcut suite");
  assert.equal(
    await commandsOf(`if (command[0] === "shortcut") throw new Error("no database")`),
    "shortcut suite suite suite suite",
  );
});

test("one line's missing pause is one bug on all its endpoints, and each caller's double write is its own", async (t) => {
  const program = `${API}
    const hasty = (path) => get(path, "http.js:3").catch(() => get(path, "http.js:3"));
    test("a", () => hasty("/a"));
    test("b", () => hasty("/b"));
    test("cart", () => pay("http.js:8", "cart.js:1"));
    test("plan", () => pay("http.js:8", "plan.js:1"));`;
  const { bugs, report } = await sweep(t, program, ["--faults", "rate-limit,lost-answer", "--jobs", "4"], discover);
  assert.deepEqual(bugs, ["duplicate-write http.js:8", "duplicate-write http.js:8", "ignored-retry-after http.js:3"]);
  assert.deepEqual([report.bugs[2].endpoints, new Set(report.bugs.map(({ id }) => id)).size], [
    ["GET /a", "GET /b"],
    3,
  ]);
});

test("a fallback's line is swept, also where other code calls its endpoint", async (t) => {
  const program = `${API}
    test("queues", () => retry(() => get("/backup", "queue.js:1")));
    test("falls back", () => get("/primary", "app.js:1").catch(() => get("/backup", "app.js:2")));`;
  assert.deepEqual((await sweep(t, program, ERROR, discover)).outcomes, {
    "GET /backup error": "survived",
    "GET /primary error": "survived",
    "GET /primary error + GET /backup error@2": "not-retried",
  });
});

test("shards share the trials out, each once, and --test picks a test", async (t) => {
  const program = `${API} for (const name of "abcdef") test(name, () => retry(() => get("/" + name, name + ".js:1")));`;
  const idsOf = async (...flags) => Object.keys((await sweep(t, program, [...ERROR, ...flags], discover)).outcomes);
  const shards = [await idsOf("--shard", "1/2"), await idsOf("--shard", "2/2")];
  assert.ok(shards.every(({ length }) => length > 0));
  assert.deepEqual(shards.flat().sort(), [..."abcdef"].map((name) => `GET /${name} error`));
  assert.deepEqual(await idsOf("--test", "app.test.js > c"), ["GET /c error"]);
});

test("a program with no probe after the tests is swept as a whole command, if that passes", async (t) => {
  const program = (more) => `await retry(() => call("/smoke")); test("sums", () => { ${more} });`;
  assert.deepEqual((await sweep(t, program(""), ERROR)).outcomes, { "GET /smoke error": "survived" });
  const { code, output } = await sweep(t, program(`throw new Error("no")`), ERROR);
  assert.deepEqual([code, /calls that belong to no one test/.test(output)], [2, true], output);
});

test("a mock of the client itself is listed with its line, and one of a transport is not", async (t) => {
  const lines = [
    '@patch("shop.api.requests.get")',
    'patch("requests.post")',
    'monkeypatch.setattr(httpx, "get", fake)',
    'vi.mock("axios");',
    '// jest.mock("got");',
    'vi.mock("./ky");',
    'patch("aiohttp_session.load")',
    'patch.object(urllib3.Pool, "send")',
    'patch("boto3.adapters.Adapter.send")',
  ];
  t.file("app.test.js", lines.join("\n"));
  const { report } = await sweep(t, `test("gets", () => call("/a", { at: "a.js:1" }));`, ["--faults", "outage"]);
  assert.deepEqual(report.notSwept.map(({ what, site }) => `${what} ${site}`), [
    "requests app.test.js:1",
    "httpx app.test.js:3",
    "axios app.test.js:4",
  ]);
});
