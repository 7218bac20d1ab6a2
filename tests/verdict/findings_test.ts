import assert from "node:assert/strict";
import fc from "fast-check";
import { range } from "../support/clients.ts";
import { test } from "../support/world.ts";
import { failed, findings, key, lane, limited, lost, ok, paid } from "./timeline.ts";

const kinds = (records, options) => findings(records, options).map(({ kind }) => kind).join();

/** Callers that start together, and each make their attempts on a connection of their own. */
const loops = (callers, attempts, pauseMs, more) =>
  range(callers * attempts).map((i) => {
    const [round, connection] = [Math.floor(i / callers), 1 + i % callers];
    const start = (round === 0 ? 0 : 26 + round * pauseMs) + connection / 100;
    return failed(start, { durationMs: round === 0 ? 25 : 0.005, connection, ...more });
  });

const fromPage = (exposed, ...more) => ({
  requestHeaders: ["Origin", "http://app.test", "Host", "api.test", ...more],
  responseHeaders: ["Retry-After", "9", "Access-Control-Allow-Origin", "*", "Access-Control-Expose-Headers", exposed],
});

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
    "by two parallel calls at once": [lost(0), lost(0.5), paid(2), paid(2.5)],
    "by parallel callers that never get an answer": range(20).map((i) => lost(i, { durationMs: 3.5 })),
    "after a retry that the upstream turned away": [lost(0), paid(100, { status: 429 }), paid(200)],
    "though a gateway timed out on the retry": [lost(0), paid(100, { status: 504 })],
    "by a loop around an SDK that keeps its key": [lost(0, key("a")), lost(500, key("a")), paid(900, key("b"))],
  },
  "ignored-retry-after": {
    "51 ms early": [limited(0, 1), ok(950)],
    "by one of two parallel callers": [limited(0, 1), limited(0.5, 1), ok(300)],
    "a date": [limited(0, new Date(5000).toUTCString()), ok(2000)],
    "a date in RFC 850's form": [limited(0, "Thursday, 01-Jan-70 00:00:05 GMT"), ok(2000)],
    "a date in asctime's form": [limited(0, "Thu Jan  1 00:00:05 1970"), ok(2000)],
    "by a page that could read it": [limited(0, 9, fromPage("Retry-After")), ok(500)],
    "by a page that could read all": [limited(0, 9, fromPage("*")), ok(500)],
    "by a page of the same origin": [limited(0, 9, fromPage("", "Sec-Fetch-Site", "same-origin")), ok(500)],
    "beyond the usual window": [limited(0, 300), ok(120_000)],
  },
  "no-backoff": {
    "five hasty failures": range(5).map((i) => failed(i * 50)),
    "four hot loops": loops(4, 51, 1),
    "fifty hot loops": loops(50, 60, 1),
    "four that pause too little": loops(4, 51, 20),
    "parallel calls that each keep a key": range(10).map((i) =>
      failed(i, { method: "POST", durationMs: 1.5, ...key(`${i % 2}`) })
    ),
    "of the upstream's own": range(5).map((i) => ok(i * 2, { status: 500 })),
  },
  "": {
    "the same key": [lost(0, key("a")), paid(100, key("a"))],
    "another call between a keyed call's attempts": [lost(0, key("a")), paid(50, key("b")), paid(100, key("a"))],
    "an earlier call's retry": [failed(0, { method: "POST", ...key("b") }), lost(60, key("a")), paid(200, key("b"))],
    "a retry of what never got through": [lost(0, { reachedUpstream: false }), paid(100)],
    "a retry after the upstream's own error": [paid(0, { status: 500 }), paid(100)],
    "a retry that the upstream refused": [lost(0), paid(100, { status: 409 })],
    "the same in gRPC": [lost(0), paid(100, { grpcStatus: 6 })],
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
    "a burst of like orders, of which one is lost": [
      lost(0, { durationMs: 25 }),
      ...range(50).map((i) => paid(1 + i * 2)),
    ],
    "like orders queued over three connections": range(10).map((i) =>
      (i ? paid : lost)(Math.floor(i / 3) * 301 + i % 3, { durationMs: 300, ...key(`${i}`) })
    ),
    "a burst from a client that stalls while it connects": range(200).map((i) =>
      limited(i / 2 + (i < 100 ? 0 : 300), 1, { connection: i + 1, durationMs: i < 50 ? 25 : 1 })
    ),
    "a date that has passed": [limited(9000, "Thu Jan  1 00:00:05 1970"), ok(9100)],
    "a page that could not read Retry-After": [limited(0, 9, fromPage("etag")), ok(500)],
    "a page with cookies, to which * is only a name": [0, 500].map((at) =>
      limited(at, 9, fromPage("*", "Cookie", "a"))
    ),
    "a burst of 200 queued over six connections": loops(6, 34, 1),
    "a burst of 600 on a connection each": loops(600, 1, 0),
    "fifty callers that each pause": loops(50, 60, 60),
    "the dashboard's Test button": [0, 9].map((at) =>
      lost(at, { requestHeaders: ["Referer", "http://h/_chaos/?lane=a"] })
    ),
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
    "parallel calls, of which the second was late": [
      limited(0, 1, { durationMs: 25 }),
      ...range(10).map((i) => limited(38 + i, 1, { durationMs: 5 })),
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
      ok(800, { requestHeaders: ["X-Auth-Token", "b"] }),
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

test("callers that back off at random are never a storm, however long the outage", () => {
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 60 }), fc.infiniteStream(fc.nat(300)), (callers, extras) => {
      const records = range(callers).flatMap((i) => {
        let start = 25;
        const retries = range(45).map(() => failed(start += 55 + extras.next().value, { durationMs: 0.01 }));
        return [failed(i / 10, { durationMs: 25 - i / 10 }), ...retries];
      });
      assert.equal(kinds(records), "");
    }),
    { seed: 4, numRuns: 25 },
  );
});

const EXPECTED = {
  "too-many-attempts": [{ maxAttempts: 3 }, [[failed(0), failed(100), failed(300), ok(700)]], [
    [failed(0), failed(100), ok(300), ok(400), failed(500), ok(600)],
    range(4).map((i) => failed(i * 61_000)),
    loops(5, 3, 200),
    loops(6, 5, 1),
    range(6).map((i) => failed(i * 100, { method: "POST", ...key(i < 3 ? "a" : "b") })),
  ]],
  "no-timeout": [{ timeoutMs: 1000 }, [[ok(0, { waitedMs: 1101 })], [ok(0, { waitedMs: 2000, bodyHash: null })]], [
    [ok(0, { waitedMs: 1050, outcome: "client-left" })],
    [ok(0, { durationMs: 9000 })],
  ]],
  "retried-permanent-error": [{ noRetryOn: [400, 422] }, [[ok(0, { status: 422 }), ok(500)]], [
    [failed(0), ok(500)],
    [ok(0, { status: 400 }), ok(500, { bodyHash: "mended" })],
    loops(3, 1, 0, { status: 400 }),
  ]],
  "no-jitter": [{ jitter: true }, [pausing([200, 201, 203, 200, 205]), loops(5, 2, 200)], [
    pausing([200, 200, 200, 200]),
    pausing([200, 150, 260, 230, 180]),
    pausing([...Array(5).fill(200), ...range(20).map((i) => 100 + 13 * i)]),
    range(5).flatMap((i) => [limited(i, 1, { url: `/${i}` }), ok(i + 1002, { url: `/${i}` })]),
  ]],
};

function pausing(pauses) {
  return pauses.flatMap((ms, i) => [failed(i * 1000, { url: `/${i}` }), ok(i * 1000 + 1 + ms, { url: `/${i}` })]);
}

for (const [kind, [expect, guilty, innocent]] of Object.entries(EXPECTED)) {
  test(`${kind} is found only where it is expected`, () => {
    for (const records of guilty) assert.deepEqual([kinds(records, { expect }), kinds(records)], [kind, ""]);
    for (const [i, records] of innocent.entries()) assert.equal(kinds(records, { expect }), "", `timeline ${i}`);
  });
}

/** The kinds that are found, and how many calls were in doubt. */
function outcome(records, expect) {
  const one = lane({ expect });
  records.toSorted((a, b) => a.start + a.durationMs - b.start - b.durationMs).forEach(one.add);
  return [one.findings().map(({ kind }) => kind).join(), one.judge().unjudged.crowded];
}

test("where one caller's attempts cannot be told from another's, nobody is blamed, and the verdict says so", () => {
  const expect = { maxAttempts: 3 };
  assert.deepEqual(outcome(loops(2, 6, 200), expect), ["", 1]);
  assert.deepEqual(outcome(loops(2, 3, 200), expect), ["", 0]);
  const keyed = loops(2, 6, 200).map((one) => ({ ...one, method: "POST", ...key(`${one.connection}`) }));
  assert.deepEqual(outcome(keyed, expect), ["too-many-attempts", 0]);
  // Each user waits as long as it is asked to. Only two of them happen to meet.
  const users = [0, 300, 600, 2600, 2610].flatMap((at) => [limited(at, 5, { durationMs: 25 }), ok(at + 5100)]);
  assert.deepEqual(outcome(users), ["", 1]);
  const permanent = [0, 300, 600, 610].map((at) => ok(at, { status: 400, durationMs: 25 }));
  assert.deepEqual(outcome(permanent, { noRetryOn: [400] }), ["", 1]);
});

test("callers who come much later take no finding back", () => {
  const later = [ok(100_000, { durationMs: 9 }), ok(100_001)];
  assert.deepEqual(outcome([limited(0, 1), ok(200), ...later]), ["ignored-retry-after", 0]);
  const tries = range(4).map((i) => failed(i * 200));
  assert.deepEqual(outcome([...tries, ...later], { maxAttempts: 3 }), ["too-many-attempts", 0]);
});

test("findings of one kind on one call merge, and each time is counted once however many there are", () => {
  const pairs = range(3000).flatMap((i) => [lost(i * 200), paid(i * 200 + 100)]);
  const [found, ...others] = findings(pairs);
  assert.deepEqual([found.count, found.entries, others], [3000, range(100).map((i) => i + 1), []]);
  assert.deepEqual(findings(range(3000).map((i) => failed(i * 2))).map(({ count }) => count), [1]);
});

test("a key that comes again clears its client, though thousands of like calls came between", () => {
  const one = lane();
  one.add(lost(0, key("mine")));
  for (const i of range(3000)) one.add(paid(10 + i * 2, key(`other ${i}`)));
  one.add(paid(7000, key("mine")));
  assert.deepEqual(one.findings(), []);
});

test("past its budget the verdict keeps its findings, counts the rest, and says what it forgot too soon", () => {
  const one = lane();
  for (const i of range(30_000)) [lost(i, { url: `/${i}` }), paid(i + 2, { url: `/${i}` })].forEach(one.add);
  const found = one.findings();
  assert.deepEqual([found.length, found.reduce((sum, { count }) => sum + count, 0)], [1001, 30_000]);
  assert.equal(one.judge().unjudged.evicted, 0);
  for (const i of range(30_000)) one.add(lost(40_000, { url: `/once/${i}` }));
  assert.ok(one.judge().unjudged.evicted > 0);
});
