import assert from "node:assert/strict";
import { Baseline } from "../../src/sweep/checks/baseline.ts";
import { wasProgressing } from "../../src/sweep/checks/progress.ts";
import { Endpoints } from "../../src/sweep/plan/endpoints.ts";
import { Stall } from "../../src/sweep/runners/stall.ts";
import { deadlineFor, defaultLimit, fixedLimit } from "../../src/sweep/trials/deadline.ts";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const get = (url, start = 0) => ({
  method: "GET",
  url,
  callId: url,
  operation: null,
  effect: "read",
  start,
  results: [],
  requestHeaders: [],
});
const users = (count) => times(count, (i) => `/users/${i}`);

/** Three attempts at each, with pauses of 1 s and 2 s. */
const careful = (urls) => urls.flatMap((url, i) => [0, 1000, 3000].map((ms) => get(url, 3001 * i + ms)));
const everySecond = (url) => times(1000, (i) => get(url(i), 1000 * i));

/** Plays requests against a deadline, on a clock of their own. A clean run takes 1 s, so the default is 18 s. */
function play(clean, requests, limit = defaultLimit(1000)) {
  const run = { exitCode: 0, output: "", findings: [], uncaught: [], records: clean.map((url) => get(url)) };
  const endpoints = new Endpoints();
  endpoints.learn([run.records, run.records]);
  const baseline = new Baseline([run, run], endpoints);
  const deadline = deadlineFor({ id: null, limit, baseline });
  deadline.onFault(0);
  const records = requests.filter((record) => record.start < deadline.atMs && !deadline.onRecord(record, record.start));
  return {
    isDone: records.length === requests.length,
    seconds: deadline.atMs / 1000,
    progressing: wasProgressing(records[0], { records, startedAt: 0, durationMs: deadline.atMs }, baseline),
  };
}

test("a client that gives up on each call in turn gets the time that its pauses add up to", () => {
  for (const urls of [users(8), users(40), times(8, () => "/users")]) assert.ok(play(urls, careful(urls)).isDone);
  const withNonces = careful(users(8)).map(({ url, start }) => get(`${url}?t=${start}`, start));
  assert.ok(play(users(8), withNonces).isDone);
});

test("a client that retries for ever, or falls silent, is soon ended and not excused", () => {
  for (
    const [clean, requests, seconds] of [
      [users(50), everySecond(() => "/users/0"), 25],
      [users(1), everySecond((i) => `/users/0?t=${i}`), 25],
      [users(2), everySecond((i) => `/users/${i % 2}`), 35],
      [users(1), everySecond((i) => i % 2 ? `/fallback?t=${i}` : "/users/0"), 35],
      [users(8), times(20, (i) => get("/users/0", 1000 * (2 ** i - 1))), 31],
      [users(8), [get("/users/0"), get("/users/1", 10)], 18],
      [users(50), times(30, (i) => get(`/users/${i}`, 1000 * i)), 45],
    ]
  ) {
    const ended = play(clean, requests);
    assert.deepEqual([ended.seconds, ended.progressing], [seconds, false]);
  }
});

test("progress ends at the cap, and never moves a limit that was given", () => {
  const [urls, ended] = [users(100), { isDone: false, progressing: true }];
  assert.deepEqual(play(urls, careful(urls)), { ...ended, seconds: 180 });
  assert.deepEqual(play(urls, careful(urls), fixedLimit(1000, 5000)), { ...ended, seconds: 5 });
  for (const url of [() => "/users/0", (i) => `/users/0?t=${i}`]) {
    assert.equal(play(users(1), everySecond(url), fixedLimit(1000, 5000)).progressing, false);
  }
});

test("a slow start is not held against the client, and a command that outstays its test is soon ended", () => {
  const deadline = deadlineFor({ id: "a", limit: fixedLimit(500, 4000) });
  assert.equal(deadline.atMs, 8000);
  deadline.onFault(3900);
  assert.equal(deadline.atMs, 7400);
  deadline.onEvent({ type: "test-end", test: "b" }, 3000);
  assert.equal(deadline.atMs, 7400);
  deadline.onEvent({ type: "test-end", test: "a" }, 3000);
  assert.equal(deadline.atMs, 6500);
});

test("each round of a test has the whole limit", () => {
  const deadline = deadlineFor({ id: "a (run 2)", earlier: ["a"], limit: fixedLimit(500, 4000) });
  deadline.onFault(500);
  deadline.onEvent({ type: "test-end", test: "b" }, 2000);
  assert.equal(deadline.atMs, 4000);
  deadline.onEvent({ type: "test-end", test: "a" }, 3000);
  assert.equal(deadline.atMs, 7000);
});

test("a test whose own assertion goes uncaught is not waited for", () => {
  const limitAfter = (files, baseline = { hasUncaught: false }) => {
    const deadline = deadlineFor({ id: "a.test.js > a", limit: fixedLimit(500, 9000), baseline }, 0);
    const frames = files.map((file) => ({ file, line: 1 }));
    deadline.onEvent({ type: "uncaught", error: { isAssertion: true, frames } }, 1000);
    return deadline.atMs;
  };
  assert.equal(limitAfter(["/p/node_modules/chai/index.js", "/p/a.test.js", "/p/app.js"]), 1500);
  assert.equal(limitAfter(["/p/app.js", "/p/a.test.js"]), 9000);
  assert.equal(limitAfter(["/p/a.test.js"], { hasUncaught: true }), 9000);
});

test("a test that is ended while it makes progress is pointed to --timeout, and not blamed", async (t) => {
  const program = `for (let i = 0; i < 40; i++) await call("/users/" + i).catch(() => sleep(200));`;
  const { code, report } = await sweep(t, program, ["--faults", "outage", "--timeout", "3s"]);
  const [{ kind, headline, fix }] = report.advice;
  assert.deepEqual([code, kind], [0, "long-timeout"]);
  assert.match(`${headline} ${fix}`, /runs out of time.*Give it longer with --timeout/);
});

test("a test that hangs after its retry got through is told to look for what it left open", async (t) => {
  const program = `
    test("a", () => call("/a", { at: "a.js:1" }).catch(() => call("/a", { at: "a.js:1" }).then(() => sleep(99_000))));
    test("b", () => call("/b", { at: "b.js:1" }).catch(() => sleep(99_000)));`;
  const { report } = await sweep(t, program, ["--faults", "error", "--timeout", "1s"]);
  assert.match(report.bugs[0].fix, /^The retry got through.*never read/);
  assert.match(report.bugs[1].fix, /^Make sure that this failure ends the wait/);
});

test("a wait is a bug with no timeout, advice with a long one, and nothing if only the process outlasts its test", async (t) => {
  const program = `
    test("none", () => call("/a", { at: "app.js:1", timeoutMs: null }));
    test("long", () => call("/b", { at: "app.js:2", timeoutMs: 30_000 }));
    test("races", () => Promise.race([call("/c", { at: "app.js:3", timeoutMs: null }), sleep(500)]));`;
  const lingers = ({ tests }) => tests.join() === "races" && ++racing > 1;
  let racing = 0;
  const { outcomes, report } = await sweep(t, program, ["--faults", "hang", "--timeout", "2s"], { lingers });
  assert.deepEqual(outcomes, { "GET /a hang": "HUNG", "GET /b hang": "long-timeout", "GET /c hang": "survived" });
  assert.match(report.trials[0].details.join(" "), /Its client has no timeout\./);
  assert.match(report.trials[1].details.join(" "), /Its client gives up after 30 s/);
});

test("what a waiting test prints is not shown as the fault's doing", async (t) => {
  const program = `test("waits", () => {
    const timer = setTimeout(() => console.log("Error: the run was ended"), 500);
    return call("/a", { at: "app.js:1", timeoutMs: null }).finally(() => clearTimeout(timer));
  });`;
  const { bugs, stdout } = await sweep(t, program, ["--faults", "hang", "--timeout", "1s"]);
  assert.deepEqual([bugs, /prints only under/.test(stdout)], [["hang app.js:1"], false]);
});

test("a clean run that does nothing says what it waits for, and is given up sooner once its tests are over", () => {
  const waitOf = (events, leastMs, test) => {
    const stall = new Stall(leastMs);
    for (const event of events) stall.hear(event);
    const said = [];
    for (let s = 0; !said.at(-1)?.isOver; s++) said.push(...[stall.check(1000 * s, ["ok"], test) ?? []].flat());
    return said.map(({ says }) => says).join("\n");
  };
  const [start, end] = [{ type: "test-start", test: "a.py::slow" }, { type: "test-end", test: "a.py::slow" }];
  assert.match(
    waitOf([start], 0, start.test),
    /the test a.py::slow has done nothing for 15 s.*given up after 3 min.\n.*for 3 min/,
  );
  assert.match(
    waitOf([start, end, { type: "runner-end" }]),
    /^The tests are over.* for 10 s\. If it is in watch mode.*$/,
  );
  assert.match(waitOf([]), /has not exited.* for 15 s.*\n.* for 60 s/);
  assert.match(waitOf([], 90_000), /\n.* for 90 s/);
});

test("a test that a fault holds is let go to clean up, and what it then does is not held for or against it", async (t) => {
  const program = `
    test("holds a table", async () => {
      shared.tables.add(runs());
      await retry(() => call("/a", { at: "app.js:1", timeoutMs: null }));
      shared.tables.delete(runs());
    });`;
  const { bugs, report, shared } = await sweep(t, program, ["--faults", "hang", "--timeout", "1s"], {
    tables: new Set(),
  });
  assert.deepEqual([bugs, report.trials[0].timeline.length, shared.tables.size], [["hang app.js:1"], 1, 0]);
});

test("a teardown that waits for the request that a fault took is no hang of the app's", async (t) => {
  const program = `
    test("asks", () => call("/a", { at: "app.js:1" }).catch(() => shared.teardown = (sleep) => (shared.teardown = undefined, sleep(99_000))));`;
  const { code, report } = await sweep(t, program, ["--faults", "outage", "--timeout", "1s"]);
  assert.deepEqual([code, report.trials[0].outcome], [0, "failed"]);
});

test("a test that waits for its mock after the app has given up shows no hang, and endless retries do", async (t) => {
  const program = `
    const arrived = async (path, before = shared.seen.length) => {
      while (!shared.seen.slice(before).some(({ url }) => url === path)) await sleep(20);
    };
    test("queues", () => Promise.all([arrived("/queued"), retry(() => call("/queued", post({ "idempotency-key": "k" }, "a.js:1"))).catch(() => {})]));
    const insist = () => call("/insists", { at: "b.js:1" }).catch((error) => error.status && sleep(150).then(insist));
    test("insists", insist);`;
  const { bugs } = await sweep(t, program, [
    "--faults",
    "lost-answer,outage,one-way",
    "--timeout",
    "1s",
    "--jobs",
    "1",
  ]);
  assert.deepEqual(bugs, ["hang b.js:1"]);
});
