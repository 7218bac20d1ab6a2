// Timelines are written out here, because real waits could not hit these bounds exactly.
import assert from "node:assert/strict";
import fc from "fast-check";
import { findings } from "../../src/verdict/findings.ts";
import { range } from "../support/clients.ts";
import { test } from "../support/world.ts";

const base = {
  method: "GET",
  url: "/x",
  bodyHash: "h",
  durationMs: 1,
  client: 0,
  requestHeaders: [],
  responseHeaders: [],
};
const ok = (start, more) => ({
  ...base,
  start,
  status: 200,
  outcome: "forwarded",
  reachedUpstream: true,
  spoiled: false,
  ...more,
});
const failed = (start, more) => ok(start, { status: 503, outcome: "injected", reachedUpstream: false, ...more });
const limited = (start, seconds, more) =>
  failed(start, { status: 429, responseHeaders: ["Retry-After", `${seconds}`], ...more });
const paid = (start, more) => ok(start, { method: "POST", ...more });
const lost = (start, more) => paid(start, { status: null, outcome: "dropped", spoiled: true, ...more });
const key = (value, more) => ({ requestHeaders: ["Idempotency-Key", value], ...more });
const kinds = (records) =>
  findings(records.map((record, i) => ({ ...record, id: i + 1 }))).map(({ kind }) => kind).join();

const TIMELINES = {
  "duplicate-write": {
    "a lost POST sent again": [lost(0), paid(100)],
    "at once": [lost(0), paid(1.1)],
    "before its leaving was noticed": [lost(0, { outcome: "client-left", durationMs: 500 }), paid(498)],
    "under a new key": [lost(0, key("a")), paid(100, key("b"))],
    "with the key only the second time": [lost(0), paid(100, key("a"))],
    "after attempts that did not get through": [lost(0), failed(50_000, { method: "POST" }), paid(100_000)],
    "just inside the window": [lost(0), paid(60_001)],
    "one of two parallel calls": [lost(0), paid(0.5), paid(100)],
  },
  "ignored-retry-after": {
    "51 ms early": [limited(0, 1), ok(950)],
    "by one of two parallel callers": [limited(0, 1), limited(0.5, 1), ok(300)],
    "a date": [limited(0, new Date(5000).toUTCString()), ok(2000)],
    "beyond the usual window": [limited(0, 300), ok(120_000)],
  },
  "no-backoff": {
    "five hasty failures": range(5).map((i) => failed(i * 50)),
    "of the upstream's own": range(5).map((i) => ok(i * 2, { status: 500 })),
  },
  "": {
    "the same key": [lost(0, key("a")), paid(100, key("a"))],
    "another call between a keyed call's attempts": [lost(0, key("a")), paid(50, key("b")), paid(100, key("a"))],
    "an earlier call's retry": [failed(0, { method: "POST", ...key("b") }), lost(60, key("a")), paid(200, key("b"))],
    "a retry of what never got through": [lost(0, { reachedUpstream: false }), paid(100)],
    "a retry after the upstream's own error": [paid(0, { status: 500 }), paid(100)],
    "PUT, which may be repeated": [lost(0, { method: "PUT" }), paid(100, { method: "PUT" })],
    "another body, URL or user": [
      lost(0),
      paid(9, { bodyHash: "i" }),
      paid(9, { url: "/x?" }),
      paid(9, { requestHeaders: ["Authorization", "b"] }),
    ],
    "bodies that were not read": [lost(0, { bodyHash: null }), paid(100, { bodyHash: null })],
    "the same order a minute later": [lost(0), paid(60_002)],
    "two orders at once": [lost(0, { durationMs: 10 }), paid(5)],
    "50 ms early": [limited(0, 1), ok(951)],
    "Retry-After on a success": [ok(0, { status: 202, responseHeaders: ["Retry-After", "5"] }), ok(100)],
    "a second poller that was not told to wait": [
      limited(0, 5),
      ok(0.5),
      ok(100),
    ],
    "four hasty failures, then a success": [...range(4).map((i) => failed(i * 2)), ok(8)],
    "50 ms between failures": range(9).map((i) => failed(i * 51)),
    "fast polling for a 404 to go away": range(9).map((i) => ok(i * 2, { status: 404 })),
    "requests that the client itself cancelled": range(9).map((i) =>
      ok(i * 2, { status: null, outcome: "client-left" })
    ),
    "parallel calls, of which the first was held": [
      limited(0, 1, { durationMs: 25 }),
      ...range(40).map((i) => limited(1 + i * 2, 1)),
    ],
    "a browser's parallel GETs, which it sends in turn": range(6).map((i) =>
      limited(i * 2, 1, { requestHeaders: ["Sec-Fetch-Site", "none"] })
    ),
    "an SDK that obeys the finer header": [
      limited(0, 1, { responseHeaders: ["Retry-After", "1", "retry-after-ms", "200"] }),
      ok(210),
    ],
    "other users": [
      limited(0, 9),
      ok(200, { client: 7 }),
      ok(400, { requestHeaders: ["Cookie", "a"] }),
      ok(600, { requestHeaders: ["X-Api-Key", "a"] }),
    ],
    "lanes that do not exist": range(9).map((i) =>
      failed(i * 2, { responseHeaders: ["x-chaos-error", "unknown-lane"] })
    ),
  },
};

for (const [kind, timelines] of Object.entries(TIMELINES)) {
  test(kind ? `${kind} is found` : "nothing is found against clients that behave", () => {
    for (const [name, records] of Object.entries(timelines)) assert.equal(kinds(records), kind, name);
  });
}

test("any number of parallel callers that each back off and obey Retry-After get no finding", () => {
  const attempt = fc.record({ durationMs: fc.integer({ min: 1, max: 40 }), seconds: fc.nat(2), extra: fc.nat(400) });
  fc.assert(
    fc.property(
      fc.array(fc.array(attempt, { minLength: 1, maxLength: 7 }), { minLength: 1, maxLength: 8 }),
      (callers) => {
        const records = callers.flatMap((attempts, i) => {
          let start = i / 10;
          return attempts.map(({ durationMs, seconds, extra }) => {
            const record = limited(start, seconds, { durationMs });
            start += durationMs + Math.max(50, seconds * 1000) + extra;
            return record;
          });
        });
        assert.equal(kinds(records), "");
      },
    ),
    { seed: 9, numRuns: 2000 },
  );
});
