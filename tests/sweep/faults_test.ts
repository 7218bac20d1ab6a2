// The forms that the sweep's faults take, and how long it waits for a client under them.
import assert from "node:assert/strict";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { reportFile, sweep } from "./support.ts";

test("a client that reads Retry-After only as seconds is caught by a date, and one with a random pause by a longer wait", async (t) => {
  const program = `
    const pausing = (name, pauseOf) => test(name, async () => {
      const get = () => fetch(process.env.CHAOS_URL + "/" + name, { at: name + ".js:1" });
      const after = (await get()).headers.get("retry-after");
      if (after) await sleep(pauseOf(after)).then(get);
    });
    pausing("seconds", (after) => after * 1000 || 0);
    pausing("random", () => shared.pauses.shift());`;
  const { report } = await sweep(t, program, ["--faults", "rate-limit", "--jobs", "2"], { pauses: [100, 2200] });
  assert.deepEqual(report.bugs.map(({ headline }) => headline), [
    "GET /seconds is retried before Retry-After allows when it gets a 429 whose Retry-After is a date.",
    "GET /random is retried before Retry-After allows when it gets a 429.",
  ]);
  assert.match(reportFile(t, report.trials[0].config), /retryDateMs/);
});

test("GitLab's limit has the time of its reset, and a client that waits for that is not blamed", async (t) => {
  const program = `
    const get = () => fetch(process.env.CHAOS_URL + "/api/v4/user", { headers: { "private-token": "t" } });
    const { ok, headers } = await get();
    if (!ok) await sleep(1000 * headers.get("ratelimit-reset") - Date.now()).then(get);`;
  const { outcomes, report } = await sweep(t, program, ["--faults", "rate-limit"]);
  assert.deepEqual([outcomes, report.bugs], [{ "GET /api/v4/user rate-limit": "survived" }, []]);
});

test("a fault is tried only where the API could produce it, and in its form", async (t) => {
  const program = `
    const aws = { "x-amz-target": "DynamoDB_20120810.GetItem", "content-type": "application/x-amz-json-1.0" };
    await call("/", { method: "POST", body: "{}", headers: aws });
    await call("/graphql", { method: "POST", body: '{"query":"{ cart }"}', headers: { authorization: "Bearer abc" } });
    await call("/plain");`;
  const flags = ["--faults", "rate-limit,bad-answer,unauthorized,not-found"];
  const { outcomes, report } = await sweep(t, program, flags, { reply: respond({}, '{"data":{"cart":1}}') });
  assert.deepEqual(Object.keys(outcomes), [
    "POST / GetItem rate-limit",
    "POST /graphql cart rate-limit",
    "POST /graphql cart bad-answer",
    "POST /graphql cart unauthorized",
    "GET /plain rate-limit",
    "GET /plain not-found",
  ]);
  assert.doesNotMatch(reportFile(t, report.trials[0].config), /429|retry-after/i);
});

test("a body that stalls past a timeout for the head is a hang, and a timer that is still to fire is a long timeout", async (t) => {
  const program = `
    const waits = (name, init) => fetch(process.env.CHAOS_URL + "/" + name, { at: name + ".js:1", timeoutMs: 0, ...init });
    test("head", () => waits("head", { isLimitKnown: false }));
    test("timer", () => (emit("timer", { id: 1, ms: 30_000, frames: framesAt("timer.js:1") }), waits("timer", { isLimitKnown: false })));
    test("cleared", () => {
      for (const ms of [30_000, undefined]) emit("timer", { id: 1, ms, frames: framesAt("cleared.js:1") });
      return waits("cleared", { isLimitKnown: false });
    });`;
  const { bugs, advice, report } = await sweep(t, program, ["--faults", "stall", "--timeout", "1s", "--jobs", "3"]);
  assert.deepEqual([bugs, advice], [["hang head.js:1", "hang cleared.js:1"], ["long-timeout timer.js:1"]]);
  assert.match(report.bugs[0].fix, /covers the reading of its body/);
  assert.match(report.advice[0].headline, /waits for up to 30 s/);
});

test("a fault of one's own is swept, may count for itself, and needs a name of its own", async (t) => {
  const faults = { gone: { fail: { status: 200, body: { user: null } } }, thrice: { when: { first: 3 }, fail: {} } };
  const program =
    `test("a", () => inApp("a.js:2", async () => (await retry(() => call("/a", { at: "a.js:1" }))).method.length));`;
  const { outcomes, bugs } = await sweep(t, program, ["--faults", "gone,thrice"], { config: { sweep: { faults } } });
  assert.deepEqual([outcomes, bugs], [{ "GET /a gone": "FAILED", "GET /a thrice": "failed" }, ["crash a.js:1"]]);
  for (
    const [own, says] of [
      [{ error: "fail" }, /sweep.faults.error: the sweep has a fault of that name/],
      [{ "Is Gone": "fail" }, /expected a name of small letters/],
      [{ gone: { when: { first: 1 } } }, /expected at least one fault/],
    ]
  ) await assert.rejects(sweep(t, program, [], { config: { sweep: { faults: own } } }), says);
});

test("a sweep is incomplete if a named service got no request, or leftover state kept a trial from its fault", async (t) => {
  const services = { pay: (await t.upstream()).url };
  const idle = await sweep(t, `await retry(() => call("/a"));`, ["--faults", "error"], { config: { services } });
  assert.deepEqual([idle.code, /No bugs in 1 trial, but the sweep is incomplete/.test(idle.stdout)], [4, true]);
  const fallback = `await call("/a").catch(() => call(process.env.CHAOS_URL_PAY + "/b"));`;
  assert.equal((await sweep(t, fallback, ["--faults", "error"], { config: { services } })).code, 0);

  const program = `test("a", async () => {
    if (shared.isTaken) throw new Error("the name is taken");
    shared.isTaken = true;
    await call("/a", { method: "POST", at: "a.js:1" });
    shared.isTaken = false;
  });`;
  const { code, report } = await sweep(t, program, ["--faults", "error,reset"]);
  assert.deepEqual([code, /State that a run left behind/.test(report.gaps[0])], [4, true]);
});
