import assert from "node:assert/strict";
import { Journal } from "../../src/engine/journal/journal.ts";
import { toJunit } from "../../src/base/junit.ts";
import { suiteOf } from "../../src/engine/verdict/junit.ts";
import { weigh } from "../../src/engine/journal/record.ts";
import { range } from "../support/clients.ts";
import { test } from "../support/world.ts";

const record = (url = "/x") => ({ url, requestHeaders: [], responseHeaders: [], results: [] });

test("a lane keeps its newest 10,000 entries, and counts what a reader missed", () => {
  const log = new Journal().open();
  for (const _ of range(10_000)) log.add(record());
  assert.deepEqual([log.after().length, log.dropped()], [10_000, 0]);
  for (const _ of range(15_001)) log.add(record());
  assert.deepEqual([log.after()[0].id, log.after().length, log.dropped(), log.dropped(15_000), log.dropped(20_000)], [
    15_002,
    10_000,
    15_001,
    1,
    0,
  ]);
  assert.equal(log.bytes, 10_000 * weigh(record()));
});

test("the byte budget evicts from the largest lane, and a closed lane gives its share back", () => {
  const journal = new Journal(100 * weigh(record()));
  const [quiet, busy] = [journal.open(), journal.open()];
  for (const _ of range(10)) quiet.add(record());
  for (const _ of range(500)) busy.add(record());
  assert.deepEqual([quiet.after().length, busy.after().length], [10, 90]);
  journal.close(quiet);
  for (const log of [quiet, busy]) for (const _ of range(20)) log.add(record());
  assert.deepEqual([quiet.after().length, busy.after().length], [0, 100]);
});

test("JUnit holds a user's text as text", () => {
  const xml = toJunit([suiteOf({
    ok: false,
    findings: [{ kind: "no-backoff", message: 'GET /<a b="&">\x01', entries: [1] }],
    warnings: ["</testcase>"],
  }, "a")]);
  assert.match(xml, /<testsuite name="chaos-edge.a" tests="4" failures="1" errors="0" skipped="1">/);
  assert.ok(
    xml.includes('message="GET /&lt;a b=&quot;&amp;&quot;&gt;\ufffd"') && xml.split("</testcase>").length === 5,
  );
});
