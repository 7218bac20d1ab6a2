import assert from "node:assert/strict";
import { despiteShortenedPauses } from "../../src/sweep/checks/shortened_pauses.ts";

const BOTH = ["no-backoff", "ignored-retry-after"];

const LINES = [
  ["const client = new Client({ sleep: async () => {} });", BOTH],
  ["const delay = vi.fn();", BOTH],
  ['vi.spyOn(timers, "sleep").mockResolvedValue();', BOTH],
  ["client.sleep = func(time.Duration) {}", BOTH],
  ["Client(sleep=lambda seconds: None)", BOTH],
  ['monkeypatch.setattr("app.retry.backoff", lambda n: 0)', BOTH],
  ["createClient({ retryDelayMs: 0 });", ["no-backoff"]],
  ["api = Api(backoff_factor=0.001)", ["no-backoff"]],
  ["New(url, WithBackoff(time.Millisecond))", ["no-backoff"]],
  ["client.RetryWaitMin = 5 * time.Millisecond", ["no-backoff"]],
  ["const sleep = (ms) => new Promise((go) => setTimeout(go, ms));", []],
  ["// retryDelay: 0", []],
  ["createClient({ retryDelay: 500, timeout: 1 });", []],
  ['nock(API).get("/").delay(0).reply(200);', []],
  ["time.sleep(0)", []],
];

Deno.test("hasty retries are only advice where the test's file takes the pauses out", () => {
  for (const [line, excused] of LINES) {
    const sources = { linesFrom: (site) => site === "tests/pay.test.js:1" ? ["", line] : [] };
    const record = { origin: { testSite: "tests/pay.test.js:9" } };
    const signs = [...BOTH, "duplicate-write"]
      .map((kind) => despiteShortenedPauses({ kind, level: "bug", record, details: [] }, { sources }))
      .filter(({ level }) => level === "advice");
    assert.deepEqual(signs.map(({ kind }) => kind), excused, line);
    for (const { details } of signs) assert.match(details[0], /at tests\/pay.test.js:2\.$/);
  }
});
