import assert from "node:assert/strict";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { readSetup } from "../../src/cli/setup.ts";
import { Baseline } from "../../src/sweep/checks/baseline.ts";
import { deadlineFor, defaultLimit, fixedLimit } from "../../src/sweep/trials/deadline.ts";
import { Endpoints } from "../../src/sweep/plan/endpoints.ts";
import { explain } from "../../src/sweep/trials/timeline.ts";
import { wasProgressing } from "../../src/sweep/checks/progress.ts";
import { observe } from "../../src/sweep/runners/command.ts";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const get = (url, start = 0) => ({ method: "GET", url, callId: url, operation: null, effect: "read", start });
const users = (count) => times(count, (i) => `/users/${i}`);

/** Three attempts at each, with pauses of 1 s and 2 s. */
const careful = (urls) => urls.flatMap((url, i) => [0, 1000, 3000].map((ms) => get(url, 3001 * i + ms)));
const everySecond = (url) => times(1000, (i) => get(url(i), 1000 * i));

/** Plays requests against a deadline, on a clock of their own. A clean run takes 1 s, so the default is 18 s. */
function play(clean, requests, limit = defaultLimit(1000)) {
  const run = { exitCode: 0, output: "", findings: [], records: clean.map((url) => get(url)) };
  const endpoints = new Endpoints();
  endpoints.learn([run.records, run.records]);
  const baseline = new Baseline([run, run], endpoints);
  const deadline = deadlineFor(limit, baseline);
  const records = requests.filter((record) => record.start < deadline.atMs && !deadline.see(record, record.start));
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
  assert.deepEqual(play(urls, careful(urls), fixedLimit(5000)), { ...ended, seconds: 5 });
  for (const url of [() => "/users/0", (i) => `/users/0?t=${i}`]) {
    assert.equal(play(users(1), everySecond(url), fixedLimit(5000)).progressing, false);
  }
});

function subjectOf(source) {
  const { instance, server } = readSetup(parseCommandLine(["--port", "0"], {}).flags, { warn() {} });
  const command = [Deno.execPath(), "eval", "--no-config", source];
  return { command, proxy: () => ({ instance, server }), signal: new AbortController().signal };
}

test("a run's deadline sees its requests, and the run lasts for as long as that moves on", async (t) => {
  const seen = [];
  const start = performance.now();
  const deadline = {
    get atMs() {
      // Always ahead of the clock, until both requests have come.
      return seen.length < 2 ? performance.now() - start + 1000 : 0;
    },
    see: ({ url }) => seen.push(url),
  };
  const source = `for (const path of ["/a", "/b"]) await (await fetch(Deno.env.get("CHAOS_URL") + path)).text();
    setInterval(() => {}, 1000);`;
  const run = await observe(subjectOf(source), `target: ${(await t.upstream()).url}`, deadline);
  assert.deepEqual([run.timedOut, seen], [true, ["/a", "/b"]]);
});

test("a command that is ended while it makes progress is pointed to --timeout, and not blamed", async (t) => {
  const program = `for (let i = 0; i < 100; i++) await call("/users/" + i).catch(() => sleep(200));`;
  const { report } = await sweep(t, program, ["--faults", "outage", "--timeout", "5s"]);
  const [{ outcome, headline, fix }] = report.trials;
  assert.equal(outcome, "hung");
  assert.match(`${headline} ${fix}`, /runs out of time.*Give it longer with --timeout/);
});

test("a command that hangs after its retry got through is told to look for what it left open", async () => {
  const source = `for (const _ of [1, 2]) await (await fetch(Deno.env.get("CHAOS_URL") + "/users")).text();`;
  const run = await observe(subjectOf(source), "{ target: demo, global: [{ when: { first: 1 }, fail: {} }] }");
  const endpoints = new Endpoints();
  const hits = [{ endpoint: endpoints.learn([run.records, run.records])[0], fault: "error", record: run.records[0] }];
  const fixAfter = (records) =>
    explain({ faults: hits }, { outcome: "hung", findings: [], hits }, { ...run, records }, endpoints).fix;
  assert.match(fixAfter(run.records), /^The retry got through.*never read/);
  assert.match(fixAfter(run.records.slice(0, 1)), /^Make sure that this failure ends the wait/);
});
