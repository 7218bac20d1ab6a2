import assert from "node:assert/strict";
import { connect, pattern, until } from "../support/clients.ts";
import { trickle } from "../support/upstreams.ts";
import { fakeClock, test } from "../support/world.ts";

test("throttle takes bytes over rate, even for a body smaller than one chunk", async (t) => {
  const p = await t.proxy({
    routes: {
      "/small/*": [{ throttle: { rate: 1000 } }],
      "/fine/*": [{ throttle: { rate: "100kb", chunkSize: 100 } }],
    },
  });
  for (const [path, n] of [["/small", 200], ["/fine", 20_000]]) {
    const reply = await p.send(`${path}/bytes?n=${n}`);
    assert.ok(reply.body.equals(pattern(n)) && reply.ms >= 195, `${path} took ${reply.ms} ms`);
  }
});

test("throttle paces an upload, and an injected answer", async (t) => {
  const p = await t.proxy({
    routes: {
      "/up": [{ throttle: { rate: 5000, direction: "request" } }],
      "/down": [{ throttle: { rate: 5000 } }, { fail: { body: "x".repeat(1000) } }],
    },
  });
  assert.ok((await p.send("/up", { body: pattern(1000) })).ms >= 195 && p.up.seen[0].body.equals(pattern(1000)));
  assert.ok((await p.send("/down")).ms >= 195);
});

test("the burst is each client's own, and refills at the rate", async (t) => {
  const clock = fakeClock();
  const p = await t.proxy({ global: [{ throttle: { rate: 10_000, burst: 1000, key: "x-user" } }] }, { now: clock.now });
  const isPaced = async (user) => {
    await p.send("/bytes?n=800", { headers: { "x-user": user } });
    return !(await p.lastEntry()).faults[0].skipped;
  };
  assert.deepEqual([await isPaced("a"), await isPaced("a"), await isPaced("b")], [false, true, false]);
  clock.ms += 200;
  assert.equal(await isPaced("a"), false);
});

test("stall sends exactly its bytes, then nothing until the time is up", async (t) => {
  const p = await t.proxy({
    routes: {
      "/long/*": [{ stall: { afterBytes: 12, ms: "1h" } }],
      "/short/*": [{ stall: { afterBytes: 12, ms: 100 } }],
    },
  });
  const wire = await connect(t, p.port);
  wire.write("GET /long/bytes?n=99 HTTP/1.1\r\nHost: h\r\n\r\n");
  await until(() => wire.text.endsWith(`\r\n\r\n${pattern(12)}`));
  const reply = await p.send("/short/bytes?n=99");
  assert.ok(reply.body.equals(pattern(99)) && reply.ms >= 98);
});

test("slice frames the same body in pieces within its jitter", async (t) => {
  const p = await t.proxy({ seed: 1, global: [{ slice: { bytes: 10, jitterBytes: 2 } }] }, {
    reply: trickle({}, [pattern(400)]),
  });
  const { body, chunks } = await p.send("/x");
  assert.ok(body.equals(pattern(400)));
  assert.deepEqual([...new Set(chunks.slice(0, -1).map(({ length }) => length))].sort((a, b) => a - b), [
    8,
    9,
    10,
    11,
    12,
  ]);
});

test("faults that need no body pass a live stream on as it comes, in any order", async (t) => {
  const rules = [
    { throttle: { rate: "1mb" } },
    { slice: { bytes: 3 } },
    { truncate: { bytes: 1000 } },
    { bodyTransform: { response: "() => 'never'" } },
    { sse: { duplicateRate: 1 } },
    { stall: { afterBytes: 2, ms: 1 } },
    "cors",
  ];
  const reply = trickle({ "content-type": "text/event-stream" }, ["data: a\n\n"], { open: true });
  for (const global of [rules, rules.toReversed()]) {
    const wire = await connect(t, (await t.proxy({ global }, { reply })).port);
    wire.write("GET /x HTTP/1.0\r\n\r\n");
    await until(() => wire.text.endsWith("\r\n\r\ndata: a\n\ndata: a\n\n"));
  }
});
