// Wrong results, crashes and apps that do not recover, beside the honest failures that look like them.
import assert from "node:assert/strict";
import { backoff } from "../../src/sweep/checks/backoff.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { reportFile, sweep } from "./support.ts";

const ANSWERS = {
  "/may/1": '{"allowed":true}',
  "/may/2": '{"allowed":false}',
  "/token": '{"access_token":"first-token"}',
};
const STREAM = ["a", "b", "c", "d", "[DONE]"].map((data) => `data: ${data}\n\n`).join("");

const reply = (res, { url }) =>
  url === "/stream" || url === "/feed"
    ? respond({ "content-type": "text/event-stream" }, url === "/stream" ? STREAM : STREAM.replace("[DONE]", "e"))(res)
    : respond({ "content-type": "application/json" }, ANSWERS[url] ?? '{"items":[1,2]}')(res);

const APP = `const get = (path, at = path.slice(1) + ".js:1") => call(path, { at });`;
const swept = (t, program, faults, more = []) => sweep(t, APP + program, ["--faults", faults, ...more], { reply });

test("a failure that is taken for an empty list is a bug, and an error value, null or a fallback is not", async (t) => {
  const { bugs, advice } = await swept(
    t,
    `
    const itemsOr = (path, otherwise) => get(path).then(({ items }) => items, otherwise);
    const expects = (path, otherwise) => test(path, async () => assert.deepEqual(await itemsOr(path, otherwise), [1, 2]));
    expects("/empty", () => (console.log("error: |-\\n1 failed, 2 skipped in 1 s\\n> 3 | warn()"), []));
    expects("/null", () => null);
    expects("/value", () => ({ error: "no items today" }));
    expects("/marked", () => ({ items: [], stale: true }));
    expects("/fallback", () => get("/plainer").then(() => [1]));
    expects("/warned", () => (console.log("WARN using no items"), []));`,
    "outage",
    ["--depth", "1"],
  );
  assert.deepEqual([bugs, advice], [["wrong-result empty.js:1"], ["wrong-result warned.js:1"]]);
});

test("a door that fails open is found in the test of a refusal, though the first test passes", async (t) => {
  const { bugs, report } = await swept(
    t,
    `
    const status = (id) => get("/may/" + id, "auth.js:3").catch(() => (console.log("WARN"), { allowed: true }))
      .then(({ allowed }) => allowed ? 200 : 403);
    test("a manager", async () => assert.equal(await status(1), 200));
    test("another manager", async () => assert.equal(await status(1), 200));
    test("a guest", async () => assert.equal(await status(2), 403));`,
    "error,reset",
  );
  assert.deepEqual([bugs, report.bugs[0].tests], [["wrong-result auth.js:3"], ["app.test.js > a guest"]]);
  assert.match(report.bugs[0].headline, /fails open/);
});

test("a stream that ends early is tried only if it says when it is over", async (t) => {
  const { outcomes } = await swept(
    t,
    `
    const words = async (path) => (await (await fetch(process.env.CHAOS_URL + path, { at: "a.js:1" })).text()).match(/(?<=: )\\w/g).join("");
    test("stream", async () => assert.equal(await words("/stream"), "abcd"));
    test("feed", async () => assert.equal(await words("/feed"), "abcde"));`,
    "early-end",
  );
  assert.deepEqual(outcomes, { "GET /stream early-end": "FAILED" });
});

test("an error's text that is returned or stored as data is a bug, unless the code hands on whole responses", async (t) => {
  const { bugs } = await swept(
    t,
    `
    const raw = (path, at) => fetch(process.env.CHAOS_URL + path, { at });
    test("returns", async () => assert.equal(await (await raw("/a", "page.js:1")).text(), '{"items":[1,2]}'));
    test("stores", async () => call("/copy", { method: "PUT", body: await (await raw("/b", "sync.js:1")).text(), at: "sync.js:2" }));
    test("status", async () => assert.equal((await raw("/c", "client.js:1")).status, 200));
    test("body", async () => assert.equal(await (await raw("/d", "client.js:1")).text(), '{"items":[1,2]}'));`,
    "error,outage",
  );
  assert.deepEqual(bugs.sort(), ["wrong-result page.js:1", "wrong-result sync.js:1"]);
});

test("an app that keeps the error beside its result, or answers the test with a 5xx, is not blamed", async (t) => {
  t.file("keeps.js", "get().catch((error) => ({ items: [], error }))");
  const program = `
    const items = (path) => get(path).then(({ items }) => items.length, () => 0);
    test("keeps", async () => assert.equal(await items("/keeps"), 2));
    test("drops", async () => assert.equal(await items("/drops"), 2));
    test("serves", async () => {
      const count = await items("/serves");
      await fetch(process.env.CHAOS_URL + "/page?of=" + count, { at: "app.test.js:1" });
      assert.equal(count, 2);
    });`;
  const { bugs, advice } = await sweep(t, APP + program, ["--faults", "error"], {
    reply: (res, request) => request.url === "/page?of=0" ? res.writeHead(500).end() : reply(res, request),
  });
  assert.deepEqual([bugs, advice], [["wrong-result drops.js:1"], [
    "wrong-result keeps.js:1",
    "not-retried serves.js:1",
  ]]);
});

test("an HTTP client's endless wait is advice if other callers give it a limit, and a gateway's is a bug", async (t) => {
  const { bugs, advice } = await swept(
    t,
    `
    const ok = async (path, at, timeoutMs = null) => assert.equal((await fetch(process.env.CHAOS_URL + path, { at, timeoutMs })).status, 200);
    test("limited", () => ok("/a", "client.js:1", 300));
    test("unlimited", () => ok("/b", "client.js:1"));
    test("gateway", () => ok("/c", "gateway.js:1"));`,
    "error,outage,hang",
    ["--timeout", "1s"],
  );
  assert.deepEqual([bugs, advice.filter((one) => one.startsWith("hang"))], [["hang gateway.js:1"], [
    "hang client.js:1",
  ]]);
});

test("a client that trips over a date in Retry-After is told so", async (t) => {
  const { report } = await swept(
    t,
    `test("waits", () => inApp("app.js:2", async () => {
      const after = (await fetch(process.env.CHAOS_URL + "/a", { at: "app.js:1" })).headers.get("retry-after");
      if (after) await sleep(after.match(/^[0-9]+$/)[0] * 1000).then(() => get("/a", "app.js:1"));
    }));`,
    "rate-limit",
  );
  assert.deepEqual(report.bugs.map(({ kind, fix }) => [kind, /as a date/.test(fix)]), [["crash", true]]);
});

test("an error that is not about the fault is a crash, unless the app throws it on purpose or the test trips by itself", async (t) => {
  t.file("deliberate.js", "\n throw new TypeError('no items');");
  const { bugs, report } = await swept(
    t,
    `
    const lax = (path) => get(path).catch(() => undefined);
    test("app", () => inApp("app.js:7", async () => (await lax("/app")).items));
    test("own", async () => (await lax("/own")).items);
    test("deliberate", () => inApp("deliberate.js:2", async () => (await lax("/deliberate")).items));
    test("network", () => inApp("network.js:1", () => get("/network").catch(() => { throw new TypeError("fetch failed"); })));
    test("parses", () => inApp("parse.js:2", async () => (await fetch(process.env.CHAOS_URL + "/p", { at: "parse.js:1" })).json()));`,
    "outage",
  );
  assert.deepEqual(bugs, ["crash app.js:1", "crash parse.js:1"]);
  assert.match(report.bugs[0].details[0], /at app.js:7/);
  assert.match(report.bugs[1].headline, /error page parsed as JSON/);
});

test("an unchecked status is one bug, though each kind of error crashes in another line", async (t) => {
  const program = `test("lists", async () => {
    const response = await fetch(process.env.CHAOS_URL + "/p", { at: "api.js:1" });
    const body = await inApp("api.js:2", () => response.json());
    await inApp("api.js:3", async () => body.error && body.items.length);
  });`;
  const { bugs, report } = await swept(t, program, "error,outage");
  assert.deepEqual([bugs, report.bugs[0].trials.length], [["crash api.js:1"], 2]);
});

test("a rejection that the app leaves, and a process that it ends, are crashes", async (t) => {
  const { report } = await swept(
    t,
    `
    const leave = (at) => (error) => emit("uncaught", { error: described(Object.assign(error, { at })), frames: framesAt(at) });
    test("app", () => get("/app").catch(leave("app.js:2")));
    test("own", () => get("/own").catch(leave([])));
    test("exits", () => get("/exits").catch(() => process.exit(1)));
    test("drains", () => get("/drains").catch(() => process.exit(0)));`,
    "error",
  );
  assert.deepEqual(report.bugs.map(({ headline }) => headline), [
    "GET /app leaves an error that nothing catches when it gets a 503.",
    "GET /exits ends the whole process when it gets a 503.",
    "GET /drains never settles when it gets a 503.",
  ]);
});

test("under a 404 only a crash or a hang counts", async (t) => {
  const { bugs } = await swept(
    t,
    `
    test("empty", async () => assert.deepEqual((await get("/empty").catch(() => ({ items: [] }))).items, [1, 2]));
    test("trips", () => inApp("trips.js:2", async () => (await get("/trips").catch(() => {})).items));`,
    "not-found",
  );
  assert.deepEqual(bugs, ["crash trips.js:1"]);
});

test("a cached error, a leaked lock and a drained pool do not recover; a breaker and a test that cannot run twice are not blamed", async (t) => {
  const { report } = await swept(
    t,
    `
    let cached, isLocked, isOpen, hasRun, free = 5;
    test("cache", () => cached ??= get("/cache"));
    test("lock", async () => { if (isLocked) await sleep(99_000); isLocked = true; await get("/lock"); isLocked = false; });
    test("pool", async () => { if (free-- === 0) throw new Error("the pool is full"); await get("/pool"); free++; });
    test("breaker", async () => { if (isOpen) throw new Error("the circuit is open"); isOpen = true; await get("/breaker"); isOpen = false; });
    test("once", async () => { if (hasRun) throw new Error("it is there already"); hasRun = true; await get("/once"); });
    test("sound", () => get("/sound"));`,
    "error",
    ["--timeout", "1s"],
  );
  assert.deepEqual(
    report.bugs.map(({ kind, site }) => `${kind} ${site}`),
    ["cache", "lock", "pool"].map((name) => `no-recovery ${name}.js:1`),
  );
  const [cache, , pool] = report.trials;
  assert.match(cache.replay, /--test 'app.test.js > cache' --repeat 2 --/);
  assert.match(reportFile(t, pool.config), /app.test.js > pool \(run 13\)/);
});

test("rounds that together take longer than the time limit are no failure to recover", async (t) => {
  const { bugs } = await swept(
    t,
    `
    let pause = 0;
    test("wary", async () => { await sleep(pause); await get("/wary").catch((error) => { pause = 300; throw error; }); });`,
    "error",
    ["--timeout", "2s"],
  );
  assert.deepEqual(bugs, []);
});

test("a test that only waits for its mock's request is no hang of the app's", async (t) => {
  const { bugs } = await swept(
    t,
    `
    test("waits", async () => {
      const before = shared.seen.length;
      await get("/waits").catch(() => {});
      if (shared.seen.length === before) await sleep(99_000);
    });`,
    "error,reset,lost-answer",
    ["--timeout", "400ms", "--jobs", "1"],
  );
  assert.deepEqual(bugs, []);
});

test("a test that throws in its own callback has failed, though it never ends", async (t) => {
  const { bugs, outcomes } = await swept(
    t,
    `
    const stuck = (at, name = "AssertionError", code = "ERR_ASSERTION") => async () => {
      const error = described({ name, message: "no items", code, at });
      emit("uncaught", { error, frames: framesAt("callback.js:1") });
      await sleep(99_000);
    };
    test("its own", () => get("/own").catch(stuck()));
    test("its mistake", () => get("/mistake").catch(stuck([], "TypeError", null)));
    test("the app's", () => get("/apps").catch(stuck("apps.js:2")));`,
    "error",
    ["--timeout", "1s"],
  );
  assert.deepEqual([bugs, outcomes["GET /own error"]], [["hang apps.js:1"], "not-retried"]);
});

test("an error that the app gives to a callback is not lost, unless the test looks and finds none", async (t) => {
  t.file("save.js", "function save(order, callback) {\n  send(order, callback);\n}\n");
  t.file("blind.test.js", "save(order, function (err, result) {\n  done();\n});\n");
  t.file("wary.test.js", "save(order, (err) => {\n  done(err);\n});\n");
  const { outcomes } = await swept(
    t,
    `
    for (const name of ["blind", "wary"]) {
      test(name, () => call("/" + name, post({}, "save.js:2")).catch(() => {}), name + ".test.js");
    }`,
    "error",
  );
  assert.deepEqual(outcomes, { "POST /blind error": "lost-write", "POST /wary error": "UNNOTICED" });
});

test("a hang is listed once at its line, and a client that has given up is not told to stop retrying", async (t) => {
  const { bugs, report } = await swept(
    t,
    `
    const sdk = "node_modules/@acme/sdk/index.js:1";
    test("a", () => retry(() => call("/a", { at: [sdk, "a.js:1"], timeoutMs: null })).catch(() => sleep(99_000)));`,
    "outage,hang",
    ["--timeout", "1s"],
  );
  assert.deepEqual(bugs, ["hang a.js:1"]);
  assert.deepEqual(report.bugs[0].trials.toSorted(), ["GET /a hang", "GET /a outage"]);
  assert.match(report.trials.find(({ id }) => id === "GET /a outage").fix, /^Make sure that this failure ends/);
});

test("a token that was issued and is not renewed gets advice, and an API key does not", async (t) => {
  const { advice } = await swept(
    t,
    `
    const as = (token, path) => call(path, { headers: { authorization: "Bearer " + token }, at: path.slice(1) + ".js:1" });
    const token = async () => (await get("/token")).access_token;
    test("keeps", async () => as(await token(), "/keeps"));
    test("renews", async () => as(await token(), "/renews").catch(async () => as(await token(), "/renews")));
    test("key", () => as("a-fixed-key", "/key"));`,
    "unauthorized",
  );
  assert.deepEqual(advice, ["stale-token keeps.js:1"]);
});

test("ten attempts are too many, and a client that gets past one fault but not its sibling is uneven", async (t) => {
  const { bugs, advice } = await swept(
    t,
    `
    test("layers", () => retry(() => retry(() => get("/layers").catch(() => get("/layers")))));
    test("uneven", () => get("/uneven").catch((error) => error.status === 503 ? get("/uneven") : Promise.reject(error)));`,
    "error,reset,outage",
  );
  assert.deepEqual([bugs, advice], [["too-many-attempts layers.js:1"], ["uneven-retry uneven.js:1"]]);
});

test("time that a client spends computing between its attempts is no pause", () => {
  const kindsWith = (busyMs) => {
    const records = [0, 1, 2, 3, 4].map((i) => ({
      ...{ callId: 1, start: 100 * i, durationMs: 1, heldMs: 0, outcome: "injected", requestHeaders: [] },
      results: [{ state: "fired" }],
      origin: { busyMs: busyMs * i },
    }));
    const call = { endpoint: { id: "GET /a" } };
    return backoff({
      trial: { faults: [{ call, form: { words: "it is down" } }], revealing: 0 },
      hits: [{ record: records[0], call }],
      run: { records },
      baseline: { repeatsOf: () => 1 },
      rules: { ignores: () => false },
    }).map(({ kind }) => kind);
  };
  assert.deepEqual([90, 10, undefined].map(kindsWith), [["no-backoff"], [], []]);
});

test("a test of an error's path that waits for that very error gets only advice", async (t) => {
  const program = `test("tells of a 408", async () => {
    const { status } = await fetch(process.env.CHAOS_URL + "/flags", { at: "poll.js:1" });
    if (status !== 408) await new Promise(() => {});
  });`;
  const flags = ["--faults", "error", "--timeout", "300ms"];
  const { bugs, advice } = await sweep(t, program, flags, { reply: respond({}, "{}", 408) });
  assert.deepEqual([bugs, advice], [[], ["hang poll.js:1"]]);
});
