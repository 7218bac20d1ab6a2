import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { exchange, pattern } from "../support/clients.ts";
import { respond, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const JSON_TYPE = { "content-type": "application/json" };

test("truncate sends the head and exactly that much, of a sized or a chunked body", async (t) => {
  for (const reply of [respond({}, pattern(200_000)), trickle({}, [pattern(36_000), pattern(164_000)])]) {
    const routes = {
      "/0": [{ truncate: { bytes: 0 } }],
      "/150000": [{ truncate: { bytes: "150kb" } }],
      "/50000": [{ truncate: { fraction: "25%" } }],
    };
    const p = await t.proxy({ routes }, { reply });
    for (const n of [0, 150_000, 50_000]) {
      const got = await p.send(`/${n}`);
      assert.deepEqual([got.status, got.complete, got.body.equals(pattern(n))], [200, false, true], `${n}`);
    }
  }
});

test("a fault that cannot apply says why, and is not counted as fired", async (t) => {
  const live = trickle({ "content-type": "text/event-stream" }, ["data: 1\n\n"]);
  const cases = [
    [{ truncate: { bytes: 99 } }, undefined, /no longer than 99 bytes/],
    [{ truncate: { bytes: 99 } }, live, /no longer than 99 bytes/],
    [{ truncate: { fraction: 0.5 } }, live, /live stream/],
    [{ stall: { afterBytes: 99, ms: 1 } }, undefined, /no longer than/],
    [{ corrupt: { mode: "json" } }, respond({ "content-type": "text/html" }, "<p>"), /not JSON/],
    [{ corrupt: {} }, respond({}, "", 204), /no body/],
    [{ sse: { cutAfter: 1 } }, undefined, /not an event stream/],
    [{ sse: { cutAfter: 5 } }, live, /ended before/],
    [{ websocket: { cutAfter: 1 } }, undefined, /not a WebSocket/],
  ];
  for (const [rule, reply, reason] of cases) {
    const p = await t.proxy({ global: [rule] }, { reply });
    assert.ok((await p.send("/x")).complete);
    const [note] = (await p.lastEntry()).faults;
    assert.match(note.detail, reason);
    assert.deepEqual([note.skipped, (await p.api("stats")).rules[0].fired, await p.entries("faulted=true")], [
      true,
      0,
      [],
    ]);
  }
});

test("corrupt flips exactly count bytes, or all of a shorter body", async (t) => {
  for (const [count, n, reply] of [[5, 300_000], [50, 20], [7, 72, trickle({}, [pattern(36), pattern(36)])]]) {
    const { body, complete } = await (await t.proxy({ global: [{ corrupt: { count } }] }, { reply })).send(
      `/bytes?n=${n}`,
    );
    const original = pattern(n);
    assert.deepEqual([complete, body.length, body.filter((byte, i) => byte !== original[i]).length], [
      true,
      n,
      Math.min(count, n),
    ]);
  }
});

test("corrupt json is well framed and never parses", async (t) => {
  const replies = [respond({ ...JSON_TYPE, "content-encoding": "gzip" }, gzipSync('{"a":[1,2,3]}'))];
  for (const reply of [...replies, ...["1234", "7", '"😀😀"', "{}      "].map((text) => respond(JSON_TYPE, text))]) {
    const got = await (await t.proxy({ global: [{ corrupt: { mode: "json" } }] }, { reply })).send("/x");
    assert.deepEqual([got.complete, got.json, got.headers["content-encoding"]], [true, undefined, undefined], got.text);
  }
});

test("corrupt chunk has a good head, and noise has none", async (t) => {
  const p = await t.proxy({
    routes: { "/chunk": [{ corrupt: { mode: "chunk" } }], "/noise": [{ corrupt: { mode: "noise" } }] },
  });
  const get = async (path) => (await exchange(t, p.port, `GET ${path} HTTP/1.1\r\nHost: h\r\n\r\n`)).text;
  assert.match(await get("/chunk"), /^HTTP\/1.1 200[^]*transfer-encoding: chunked[^]*\r\n\r\nnot-a-chunk-size\r\n$/i);
  assert.match(await get("/noise"), /^[\x80-\xff]{256}$/);
});

test("a body is edited before it is cut, whichever is written first", async (t) => {
  const rules = [{ truncate: { bytes: 12 } }, { bodyTransformJSON: { response: { set: { a: "changed" } } } }, {
    slice: { bytes: 5 },
  }];
  for (const global of [rules, rules.toReversed()]) {
    const got = await (await t.proxy({ global }, { reply: respond(JSON_TYPE, '{"a":1}') })).send("/x");
    assert.deepEqual([got.text, got.complete], ['{"a":"change', false]);
  }
});
