import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import zlib from "node:zlib";
import { createParser } from "eventsource-parser";
import fc from "fast-check";
import { eventBlocks } from "../../src/rules/faults/support/event_blocks.ts";
import { connect, range, until } from "../support/clients.ts";
import { respond, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const SSE = { "content-type": "text/event-stream; charset=utf-8" };
const event = (i, end = "\n") => `id: ${i}${end}data: é😀 ${i}${end}${end}`;
const through = async (t, sse, reply, seed = 1) => (await t.proxy({ seed, global: [{ sse }] }, { reply })).send("/x");

test("cutAfter counts whole events, however they are chunked and whatever ends their lines", async (t) => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const stream = Buffer.from(`: hello${end}${end}${range(4).map((i) => event(i, end)).join("")}`);
    for (
      const pieces of [
        [stream],
        range(Math.ceil(stream.length / 7)).map((i) => stream.subarray(i * 7, i * 7 + 7)),
      ]
    ) {
      const got = await through(t, { cutAfter: 2 }, trickle(SSE, pieces));
      assert.deepEqual([got.text.trimEnd(), got.complete], [
        `: hello${end}${end}${event(0, end)}${event(1, end)}`.trimEnd(),
        false,
      ]);
    }
  }
});

test("endAfter ends cleanly, also where the upstream declared a length, and lets go of the upstream", async (t) => {
  const sized = await through(t, { endAfter: 1 }, respond(SSE, event(0) + event(1)));
  assert.deepEqual([sized.text, sized.complete], [event(0), true]);
  const p = await t.proxy({ global: [{ sse: { endAfter: 0 } }] }, { reply: trickle(SSE, [], { open: true }) });
  assert.ok((await p.send("/x")).complete);
  await until(() => p.up.seen[0].cancelled);
});

test("an injected event cannot break out of its fields", async (t) => {
  const got = await through(
    t,
    { injectAfter: 1, inject: { event: "error", data: "a\n\nid: 9" } },
    trickle(SSE, [event(0), event(1)]),
  );
  assert.equal(got.text, `${event(0)}event: error\ndata: a\ndata: \ndata: id: 9\n\n${event(1)}`);
});

test("delays and a stall add up, and lose nothing", async (t) => {
  const got = await through(
    t,
    { delayMs: 30, stallAfter: 1, stallMs: 100 },
    trickle(SSE, [range(3).map((i) => event(i)).join("")]),
  );
  assert.ok(got.text === range(3).map((i) => event(i)).join("") && got.ms >= 185, `${got.ms} ms`);
});

test("events are lost and repeated at their rates, in order, and the seed replays which", async (t) => {
  const play = async (seed) => {
    const { text } = await through(
      t,
      { dropRate: 0.2, duplicateRate: 0.1 },
      respond(SSE, range(2000).map((i) => event(i)).join("")),
      seed,
    );
    return [...text.matchAll(/^id: (\d+)/gm)].map((match) => Number(match[1]));
  };
  const ids = await play(1);
  const { size } = new Set(ids);
  assert.ok(Math.abs(size - 1600) < 60 && Math.abs(ids.length - size - 160) < 40, `${size} of ${ids.length}`);
  assert.deepEqual(ids, ids.toSorted((a, b) => a - b));
  assert.deepEqual(await play(1), ids);
  assert.notDeepEqual(await play(2), ids);
});

test("a compressed live stream is acted on as it comes", async (t) => {
  const first = zlib.gzipSync(event(0) + event(1) + "data: unfini", { finishFlush: zlib.constants.Z_SYNC_FLUSH });
  const got = await through(
    t,
    { cutAfter: 2 },
    trickle({ ...SSE, "content-encoding": "gzip" }, [first], { open: true }),
  );
  assert.deepEqual([got.text, got.headers["content-encoding"], got.complete], [event(0) + event(1), undefined, false]);
});

test("a heartbeat comment is not held back", async (t) => {
  const p = await t.proxy({ global: [{ sse: { cutAfter: 1 } }] }, {
    reply: trickle(SSE, [": ping\n"], { open: true }),
  });
  const wire = await connect(t, p.port);
  wire.write("GET /x HTTP/1.0\r\n\r\n");
  await until(() => wire.text.endsWith(": ping\n"));
});

test("NDJSON is acted on by the line", async (t) => {
  const reply = trickle({ "content-type": "application/x-ndjson" }, ['{"n":', '1}\r\n\n{"n":2}']);
  const got = await through(t, { duplicateRate: 1, injectAfter: 2, inject: { data: { error: "x" } } }, reply);
  assert.equal(got.text, '{"n":1}\r\n{"n":1}\r\n\n{"n":2}\n{"n":2}\n{"error":"x"}\n');
});

test("an EventSource sees the events, then an error", async (t) => {
  const p = await t.proxy({ global: [{ sse: { cutAfter: 2 } }] }, {
    reply: trickle(SSE, range(5).map((i) => event(i))),
  });
  const script = `const source = new EventSource("${p.url}");
    source.onmessage = ({ data }) => console.log(data);
    source.onerror = () => Deno.exit();`;
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", script], cwd: t.dir }).output();
  assert.equal(new TextDecoder().decode(stdout), "é😀 0\né😀 1\n");
});

test("splitting any stream keeps every byte, and finds the events that a parser does", async () => {
  const parts = fc.array(fc.constantFrom("data: é", "data", ": c", "id: 1", "\n", "\n", "\r\n", "\r", "x"), {
    maxLength: 30,
  });
  await fc.assert(
    fc.asyncProperty(parts, fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }), async (texts, sizes) => {
      const bytes = Buffer.from(texts.join(""));
      async function* chunks() {
        for (let [at, i] = [0, 0]; at < bytes.length;) yield bytes.subarray(at, at += sizes[i++ % sizes.length]);
      }
      const blocks = await Array.fromAsync(eventBlocks(chunks(), "sse", assert.fail));
      let events = 0;
      createParser({ onEvent: () => events++ }).feed(`${bytes}x`);
      assert.deepEqual([
        Buffer.concat(blocks.map((block) => block.bytes)),
        blocks.filter(({ isEvent }) => isEvent).length,
      ], [bytes, events]);
    }),
    { seed: 4, numRuns: 2000 },
  );
});

test("an event over the buffer limit lets the rest pass, and the journal says so", async (t) => {
  const body = `data: ${"x".repeat(17 << 20)}\n\n${event(1)}`;
  const p = await t.proxy({ global: [{ sse: { dropRate: 1 } }] }, { reply: respond(SSE, body) });
  assert.ok((await p.send("/x")).text === body);
  assert.match((await p.lastEntry()).faults[0].detail, /over 16 MiB/);
});
