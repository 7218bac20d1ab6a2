import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { readConfig } from "../../src/rules/config/read.ts";
import { exchange, sleep, until } from "../support/clients.ts";
import { frameClient, request } from "../support/frames.ts";
import { answerCall, ask, GRPC, http2Upstream, messages, open, rpc, session } from "../support/http2.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const details = ({ faults }) => faults.map(({ detail }) => detail).join();

/** Answers "abcdef", but on /slow only once it is released. */
function slowAndQuick() {
  const { promise, resolve } = Promise.withResolvers();
  const reply = async (res, { url }) => {
    if (url === "/slow") await promise;
    respond({}, "abcdef")(res);
  };
  return { reply, release: resolve };
}

test("a fault that breaks a stream says how, and leaves its neighbour alone", async (t) => {
  const cases = [
    [{ dropConnection: {} }, "RST(2)", /^reset the stream$/],
    [{ dropConnection: { mode: "reset", phase: "response" } }, "RST(2)", /^reset the stream$/],
    [{ hang: 20 }, "RST(2)", /^sent nothing/],
    [{ truncate: { bytes: 2 } }, "HEADERS ab RST(2)", /after 2 bytes/],
    [{ truncate: { bytes: 0 } }, "HEADERS RST(2)", /after 0 bytes/],
    [{ corrupt: { mode: "chunk" } }, "HEADERS RST(1)", /PROTOCOL_ERROR, since HTTP\/2 has no chunks/],
    [{ corrupt: { mode: "noise" } }, "RST(1)", /PROTOCOL_ERROR, since noise/],
    [{ slice: { bytes: 2, delayMs: 20 } }, /^HEADERS ab ?cd ?ef END$/, /3 pieces/],
    [{ stall: { afterBytes: 1, ms: 20 } }, /^HEADERS a ?bcdef END$/, /paused/],
    [{ fail: { body: "no", headers: { "keep-alive": "timeout=1" } } }, "HEADERS no END", /503/],
    [{ grpc: {} }, "HEADERS abcdef END", /skipped: the request is not a gRPC call/],
  ];
  const { reply, release } = slowAndQuick();
  const p = await t.proxy({ routes: Object.fromEntries(cases.map(([rule], i) => [`/${i}`, [rule]])) }, { reply });
  const wire = await frameClient(t, p.port);
  wire.write(request(1, "/slow"));
  for (const [i, [, story, detail]] of cases.entries()) {
    wire.write(request(2 * i + 3, `/${i}`));
    (story instanceof RegExp ? assert.match : assert.equal)(await wire.ended(2 * i + 3), story);
    assert.match(details(await p.lastEntry()), detail);
  }
  release();
  assert.deepEqual([await wire.ended(1), wire.story(0)], ["HEADERS abcdef END", ""]);
});

test("scope: connection closes or resets the connection, with all its streams", async (t) => {
  for (const [mode, ending] of [["close", "FIN"], ["reset", "ECONNRESET"]]) {
    const routes = { "/drop": [{ dropConnection: { scope: "connection", mode } }] };
    const p = await t.proxy({ routes }, { reply() {} });
    const wire = await frameClient(t, p.port);
    wire.write(request(1, "/slow"));
    await until(() => p.up.seen.length === 1);
    wire.write(request(3, "/drop"));
    assert.deepEqual([await wire.ended(0), wire.story(1), wire.story(3)], [ending, "", ""]);
    assert.deepEqual((await p.entries()).map(({ outcome }) => outcome), ["dropped", "dropped"]);
    await until(() => p.up.seen[0].cancelled);
  }
});

test("goaway lets open streams finish, and on HTTP/1.1 closes after the answer", async (t) => {
  for (const rule of [{ goaway: {} }, { headerTransform: { response: { set: { Connection: "close" } } } }]) {
    const { reply, release } = slowAndQuick();
    const p = await t.proxy({ routes: { "/leave": [rule] } }, { reply });
    const wire = await frameClient(t, p.port);
    wire.write(request(1, "/slow"), request(3, "/leave"), request(5, "/on-its-way"));
    for (const id of [3, 5]) assert.equal(await wire.ended(id), "HEADERS abcdef END");
    await until(() => wire.story(0) === "GOAWAY(0) GOAWAY(0)");
    release();
    assert.equal(await wire.ended(1), "HEADERS abcdef END");
    assert.match(await wire.ended(0), /FIN$/);
    const { text, ending } = await exchange(t, p.port, "GET /leave HTTP/1.1\r\nHost: h\r\n\r\n");
    assert.deepEqual([/Connection: close\r\n[^]*abcdef$/.test(text), ending], [true, "FIN"]);
  }
});

test("grpc ends a call with a status alone, before or after the upstream", async (t) => {
  const routes = {
    "/shop.Cart/Now": [{ grpc: { status: 8, message: "50% déjà\n", retryPushbackMs: "1.5s" } }],
    "/shop.Cart/Late": [{ grpc: { phase: "response" } }],
  };
  const p = await t.proxy({ routes }, { up: await http2Upstream(t) });
  const client = session(t, p.url);
  const { headers, rawTrailers, body } = await rpc(client, "Now");
  assert.deepEqual([headers["grpc-status"], headers["grpc-retry-pushback-ms"]], ["8", "1500"]);
  assert.deepEqual([headers["grpc-message"], rawTrailers, body.length], ["50%25 d%C3%A9j%C3%A0%0A", [], 0]);
  const stillSending = open(client, "/shop.Cart/Now", GRPC);
  await until(() => stillSending.headers["grpc-status"]);
  assert.deepEqual([(await rpc(client, "Late")).headers["grpc-status"], p.up.seen.length], ["14", 1]);
  const entries = (await p.entries()).map(({ outcome, grpcStatus }) => `${outcome} ${grpcStatus}`);
  assert.deepEqual(entries, ["injected 8", "injected 8", "injected 14"]);
});

test("grpc counts whole messages however they are split, and says when there are too few", async (t) => {
  let pieces;
  const up = await http2Upstream(t, async (stream) => {
    stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
    for (const piece of pieces) if (stream.writable) stream.write(piece) && await sleep(1);
    stream.end();
  });
  const routes = Object.fromEntries([0, 1, 3].map((n) => [`/shop.Cart/${n}`, [{ grpc: { afterMessages: n } }]]));
  const p = await t.proxy({ routes, verdict: { gatherMs: 0 } }, { up });
  const client = session(t, p.url);
  const texts = fc.array(fc.constantFrom("", "a", "x".repeat(300)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(texts, fc.constantFrom(0, 1, 3), fc.array(fc.nat(20)), async (texts, n, cuts) => {
      const all = messages(...texts);
      pieces = [0, ...cuts.sort((a, b) => a - b)].map((at, i, places) => all.subarray(at, places[i + 1]));
      const { body, trailers } = await rpc(client, n);
      const fires = texts.length >= n;
      assert.deepEqual([body, trailers["grpc-status"]], [messages(...texts.slice(0, n)), fires ? "14" : "0"]);
      assert.match(details(await p.lastEntry()), fires ? /^ended the call/ : /skipped: .* fewer than 3 messages/);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a status is a name in any spelling, or a number", () => {
  const read = (value) => readConfig(`{ target: demo, global: [{ grpc: ${value} }] }`).config.global[0].grpc.status;
  assert.deepEqual(["data-loss", "15", '"15"', "{ status: DataLoss }"].map(read), Array(4).fill("DATA_LOSS"));
  for (const bad of ["17", "503", "nope"]) assert.throws(() => read(bad), /expected a gRPC status, by its number/);
});

test("faults that need a body's length act on a unary reply, and do not wait for a stream's end", async (t) => {
  const up = await http2Upstream(t, (stream, { headers }) => {
    if (headers[":path"].endsWith("Get")) return answerCall(stream, messages("abcde"));
    stream.respond({ "content-type": "application/grpc" });
    stream.write(messages("a"));
  });
  const p = await t.proxy({ global: [{ truncate: { fraction: 0.5 } }] }, { up });
  const client = session(t, p.url);
  assert.equal((await rpc(client, "Get")).reset, 2);
  assert.match(details(await p.lastEntry()), /after 5 bytes/);
  const watch = open(client, "/shop.Cart/Watch", GRPC, { endStream: true });
  await until(() => Buffer.concat(watch.chunks).equals(messages("a")));
});

test("duplicate's copy has the request's trailers", async (t) => {
  const up = await http2Upstream(t);
  const p = await t.proxy({ upstream: { http2: true }, global: [{ duplicate: {} }] }, { up });
  const { stream } = open(session(t, p.url), "/", { ":method": "POST" }, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers({ sum: "7" })).end("pay");
  await until(() => up.seen[1]?.body);
  assert.deepEqual(up.seen.map(({ rawTrailers }) => rawTrailers.join()), ["sum,7", "sum,7"]);
});

test("headerFaults obeys x-envoy-fault-abort-grpc-request, on gRPC calls alone", async (t) => {
  const p = await t.proxy({ upstream: { http2: true }, global: [{ headerFaults: {} }] }, {
    up: await http2Upstream(t),
  });
  const client = session(t, p.url);
  const abort = (value) => ({ "x-envoy-fault-abort-grpc-request": value });
  const statusOf = async (headers) => (await rpc(client, "Get", "q", headers)).fields["grpc-status"];
  assert.equal(await statusOf(abort("5")), "5");
  assert.equal(await statusOf({ ...abort("5"), "x-envoy-fault-abort-request-percentage": "0" }), "0");
  assert.equal(await statusOf(abort("17")), "0");
  assert.match(details(await p.lastEntry()), /from 0 to 16/);
  await ask(client, "/", abort("5"));
  assert.match(details(await p.lastEntry()), /not a gRPC call/);
  assert.doesNotMatch(p.up.seen.flatMap(({ raw }) => raw).join(), /envoy/);
});
