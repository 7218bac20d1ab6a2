import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { ProxyError } from "../../src/net/http/failures.ts";
import { asGrpcError } from "../../src/net/http/grpc.ts";
import { errorReply } from "../../src/net/http/message.ts";
import { exchange, openSocket, pattern, range, sleep, until } from "../support/clients.ts";
import * as frames from "../support/frames.ts";
import { answerCall, ask, GRPC, http2Upstream, messages, open, rpc, session } from "../support/http2.ts";
import { certificate, respond, startRawUpstream } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const { data, frameClient, frameUpstream, goaway, headers, request, reset } = frames;
const HTTP2 = { upstream: { http2: true } };
const OK = { ":status": "200" };
const POST = { ":method": "POST" };

test("an HTTP/2 client reaches an HTTP/1.1 upstream, with hints, trailers and its cookies on one line", async (t) => {
  const p = await t.proxy({ upstream: { preserveHost: true } }, {
    reply(res, { body }) {
      res.writeEarlyHints({ link: "</a.css>; rel=preload" });
      res.writeHead(201, ["Set-Cookie", "a", "Set-Cookie", "b", "ETag", "1", "ETag", "2", "Keep-Alive", "timeout=5"]);
      res.addTrailers({ Sum: "7" });
      res.end(body);
    },
  });
  const sent = { ...POST, ":authority": "shop.test", cookie: ["a=1", "b=2"] };
  const call = open(session(t, p.url), "/a?b", sent, { waitForTrailers: true });
  call.stream.on("wantTrailers", () => call.stream.sendTrailers({ check: "1" })).end(pattern(700_000));
  const { status, headers, body, trailers, interim } = await call.closed;
  assert.deepEqual([status, headers["set-cookie"], headers.etag, trailers.sum], [201, ["a", "b"], "1, 2", "7"]);
  assert.deepEqual([interim[0].link, body.equals(pattern(700_000))], ["</a.css>; rel=preload", true]);
  const [seen] = p.up.seen;
  assert.deepEqual(seen.rawHeaders.slice(0, 4), ["host", "shop.test", "cookie", "a=1; b=2"]);
  assert.deepEqual([seen.url, seen.trailers.check], ["/a?b", "1"]);
  const { protocol, grpcStatus, outcome } = await p.lastEntry();
  assert.deepEqual([protocol, grpcStatus, outcome], ["HTTP/2", null, "forwarded"]);
});

test("upstream.http2 takes an HTTP/1.1 client to an HTTP/2 upstream, but not an upgrade", async (t) => {
  const up = await http2Upstream(t, (stream, { body }) => answerCall(stream, body, { sum: "7" }));
  const p = await t.proxy(HTTP2, { up });
  const got = await p.send("/a", { body: "hello", headers: { "X-Big": "É", "transfer-encoding": "chunked" } });
  assert.deepEqual([got.status, got.text, got.trailers.sum], [200, "hello", "7"]);
  const { ":authority": authority, ":path": path, "x-big": big } = up.seen[0].headers;
  assert.deepEqual([authority, path, big], [`127.0.0.1:${up.port}`, "/a", "É"]);

  const old = await t.proxy(HTTP2);
  const socket = await openSocket(t, old.url);
  socket.send("hi");
  await until(() => socket.messages.length === 1);
  assert.match((await old.send("/")).text, /did not answer in HTTP\/2/);
  assert.equal((await old.lastEntry()).reachedUpstream, false);
});

test("over TLS, an upstream gets HTTP/2 if the client spoke it and the upstream offers it", async (t) => {
  const tls = await certificate(t, "up", "DNS:localhost");
  const up = await http2Upstream(t, undefined, { tls });
  const modern = await t.proxy({ upstream: { insecure: true } }, { up });
  assert.equal((await ask(session(t, modern.url), "/", { x: "é" })).status, 200);
  assert.deepEqual([up.seen[0].headers[":scheme"], up.seen[0].headers.x], ["https", "é"]);

  const old = await t.proxy({ upstream: { insecure: true } }, { up: await t.upstream(undefined, tls) });
  const client = session(t, old.url);
  const replies = await Promise.all(range(3).map((i) => ask(client, "/", POST, `body ${i}`)));
  assert.deepEqual([replies.map(({ status }) => status), old.up.seen.length], [[200, 200, 200], 3]);
  const wary = await t.proxy({}, { up });
  assert.match((await ask(session(t, wary.url), "/")).text, /NODE_EXTRA_CA_CERTS/);
}, { needs: ["openssl"] });

test("gRPC's content type on HTTP/1.1 still reaches an upstream that speaks only that", async (t) => {
  const p = await t.proxy();
  const got = await p.send("/a.B/C", { body: "x", headers: { "content-type": "application/grpc" } });
  assert.deepEqual([got.status, p.up.seen.map(({ body }) => String(body))], [200, ["x"]]);
});

test("a gRPC stream flows both ways, gains no metadata, and is cancelled with its client", async (t) => {
  const up = await http2Upstream(t, (stream) => {
    stream.respond({ "content-type": "application/grpc" }, { sendDate: false });
    stream.on("data", (chunk) => stream.write(chunk));
  }, { early: true });
  const p = await t.proxy({ global: [{ when: { body: "x" }, fail: {} }, { duplicate: {} }] }, { up });
  const call = open(session(t, p.url), "/shop.Cart/Chat", GRPC, { waitForTrailers: true });
  for (const i of range(3)) {
    call.stream.write(messages(`${i}`));
    await until(() => call.chunks.length > i);
  }
  assert.deepEqual(call.raw.toSorted(), [":status", "200", "content-type", "application/grpc"].sort());
  call.stream.close(8);
  assert.equal(await until(() => up.seen[0].reset), 8);
  const { outcome, grpcStatus, faults } = await p.lastEntry();
  assert.deepEqual([outcome, grpcStatus, faults.length], ["client-left", null, 2]);
  for (const { detail } of faults) assert.match(detail, /a gRPC stream, still open/);
});

test("a gRPC client is told the cause of an error of the proxy's own", async (t) => {
  const up = await http2Upstream(t, (stream) => {
    stream.respond({ "content-type": "application/grpc" });
    stream.write(messages("a"));
  });
  const p = await t.proxy({}, { up });
  const client = session(t, p.url);
  const call = open(client, "/shop.Cart/List", GRPC, { endStream: true });
  await until(() => call.chunks.length > 0);
  await up.stop();
  const [broken, refused] = [await call.closed, await rpc(client, "List")];
  assert.deepEqual([broken.body, broken.trailers["grpc-status"]], [messages("a"), "14"]);
  assert.deepEqual([refused.status, refused.headers["grpc-status"]], [200, "14"]);
  assert.match(refused.headers["grpc-message"], /^chaos-edge: no answer from http/);
  const entries = (await p.entries()).map(({ outcome, grpcStatus }) => [outcome, grpcStatus]);
  assert.deepEqual(entries, [["upstream-error", 14], ["upstream-error", 14]]);
});

test("a gRPC client is also told why it was refused before any rule, or could not reach another host", async (t) => {
  const dead = await t.upstream();
  await dead.stop();
  const p = await t.proxy({ target: undefined, services: { cart: { host: "cart.test", target: "demo" } } });
  const client = session(t, p.url);
  const refused = [await rpc(client, "Get"), await rpc(client, "Get", "q", { "x-chaos-lane": "none" })];
  const other = await p.send(`${dead.url}/shop.Cart/Get`, {
    method: "POST",
    headers: { "content-type": "application/grpc" },
  });
  assert.deepEqual(
    [...refused, other].map(({ status, headers }) => [status, headers["grpc-status"], headers["x-chaos-error"]]),
    [[200, "12", "no-service"], [200, "13", "unknown-lane"], [200, "14", "upstream-unreachable"]],
  );
  assert.match(refused[0].headers["grpc-message"], /^chaos-edge: the config has no target/);
  const forbidden = asGrpcError(errorReply(new ProxyError("not-intercepted", "no")));
  assert.equal(forbidden.headers.get("grpc-status"), "7");
});

test("a response that breaks off never looks whole, and a reset keeps its code", async (t) => {
  const endings = [[reset(1, 8)], [reset(3, 0)], [reset(5, 11)], [data(7, "", true), reset(7, 8)]];
  const up = await frameUpstream(t, (wire, { type, id }) => {
    if (type !== "HEADERS") return;
    if (id === 9) return wire.write(reset(id, 8));
    wire.write(headers(id, OK), data(id, "abc"), ...endings[id >> 1] ?? []);
    if (id === 11) wire.socket.end();
  });
  const p = await t.proxy(HTTP2, { up });
  const wire = await frameClient(t, p.port);
  const stories = [];
  for (const id of [1, 3, 5, 7, 9, 11]) {
    wire.write(request(id, "/"));
    stories.push((await wire.ended(id)).replace("HEADERS abc ", "… "));
  }
  assert.deepEqual(stories, ["… RST(8)", "… RST(2)", "… RST(11)", "… END", "RST(8)", "… RST(2)"]);
  const entries = await p.entries();
  assert.deepEqual(entries.map(({ status }) => status), [200, 200, 200, 200, null, 200]);
  assert.equal(entries.filter(({ outcome }) => outcome === "upstream-error").length, 5);
  assert.deepEqual([(await p.send("/")).error, (await p.send("/")).error], ["ECONNRESET", "ECONNRESET"]);
});

test("an upload that breaks off never looks whole to the upstream", async (t) => {
  const up = await frameUpstream(t, () => {});
  const [modern, old] = [await t.proxy(HTTP2, { up }), await t.proxy({}, { up: await startRawUpstream(t, () => {}) })];
  const leavings = [(wire) => wire.write(reset(1, 0)), (wire) => wire.write(reset(1, 8)), (wire) => wire.socket.end()];
  for (const [i, leave] of leavings.entries()) {
    const wires = [await frameClient(t, modern.port), await frameClient(t, old.port)];
    for (const wire of wires) wire.write(request(1, "/", POST, false), data(1, `part${i}`));
    await until(() => up.wires[0]?.story(2 * i + 1).includes("part") && old.up.received.join().includes(`part${i}`));
    wires.forEach(leave);
    assert.equal(await up.wires[0].ended(2 * i + 1), `HEADERS part${i} RST(8)`);
    await until(() => old.up.sockets.size === 0);
  }
  assert.doesNotMatch(old.up.received.join(), /0\r\n\r\n/);
});

test("a write that the upstream did not take is sent again, and one that it may have taken is not", async (t) => {
  const up = await frameUpstream(t, (wire, { id, isLast }, connection) => {
    if (!isLast) return;
    if (connection === 0) wire.write(goaway(0));
    else if (connection === 1 && id === 1) wire.write(reset(id, 7));
    else if (connection === 1 && id === 5) wire.socket.destroy();
    else if (connection === 2 && id === 3) wire.socket.end(goaway(1, 11));
    else wire.write(headers(id, OK, true));
  });
  const p = await t.proxy(HTTP2, { up });
  const statuses = [];
  for (const body of ["one", "two", "three", "four"]) statuses.push((await p.send("/", { body })).status);
  assert.deepEqual(statuses, [200, 502, 200, 200]);
  const bodies = up.wires.map((wire) => [1, 3, 5].flatMap((id) => /HEADERS (\w+)/.exec(wire.story(id))?.[1] ?? []));
  assert.deepEqual(bodies, [["one"], ["one", "one", "two"], ["three", "four"], ["four"]]);
});

test("a write is not sent again when a GOAWAY that counts it as handled has the code of a refusal", async (t) => {
  const up = await frameUpstream(t, (wire, { id, isLast }) => isLast && wire.write(goaway(id, 7)));
  const p = await t.proxy(HTTP2, { up });
  const { status } = await ask(session(t, p.url), "/", POST, "pay");
  assert.deepEqual([status, up.wires.length, (await p.lastEntry()).reachedUpstream], [502, 1, true]);
});

test("trailers that follow a declared length reach an HTTP/1.1 client", async (t) => {
  const up = await http2Upstream(t, (stream) => {
    stream.respond({ "content-length": 2, trailer: "sum" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ sum: "7" })).end("hi");
  });
  const p = await t.proxy(HTTP2, { up });
  const { text, trailers } = await p.send("/");
  assert.deepEqual([text, trailers.sum], ["hi", "7"]);
  assert.equal((await ask(session(t, p.url), "/")).headers["content-length"], "2");
});

test("what HTTP/1.1 tolerates and HTTP/2 forbids does not cost a client its answer", async (t) => {
  const answers = {
    200: "HTTP2-Settings: a\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nHTTP2-Settings: a\r\n\r\n",
    204: "Content-Length: 2\r\n\r\n",
    205: "Content-Length: 2\r\n\r\nhi",
  };
  const up = await startRawUpstream(t, (socket, text) => {
    const [status] = /\d+/.exec(text);
    socket.write(`HTTP/1.1 ${status} OK\r\n${answers[status]}`);
  });
  const client = session(t, (await t.proxy({}, { up })).url);
  for (const wanted of [200, 204, 205]) {
    const { status, reset } = await ask(client, `/${wanted}`);
    assert.deepEqual([status, reset], [wanted, 0]);
  }
});

test("an upload is sent whole when its stream is refused half-way, and a refusal without end is passed on", async (t) => {
  let refusals = 1;
  const up = await http2Upstream(t, (stream, request) => {
    if (refusals-- > 0) stream.pause().session.ping(() => stream.close(7));
    else stream.on("end", () => answerCall(stream, String(request.body.equals(pattern(900_000)))));
  }, { early: true });
  const p = await t.proxy(HTTP2, { up });
  const client = session(t, p.url);
  assert.equal((await ask(client, "/", POST, pattern(900_000))).text, "true");
  refusals = Infinity;
  assert.deepEqual([(await ask(client, "/", POST, "x")).reset, up.seen.length], [7, 6]);
  assert.equal((await p.lastEntry()).reachedUpstream, false);
});

test("no call is lost or repeated while an upstream keeps leaving its connections", async (t) => {
  const handled = [];
  const up = await http2Upstream(t, (stream, { body, session }) => {
    answerCall(stream);
    if (handled.push(String(body)) % 40 === 0) session.close();
  }, { settings: { maxConcurrentStreams: 4 } });
  const client = session(t, (await t.proxy({}, { up })).url);
  await Promise.all(
    range(10).map(async (caller) => {
      for (const i of range(20)) assert.equal((await rpc(client, "Pay", `${caller} ${i}`)).fields["grpc-status"], "0");
    }),
  );
  assert.deepEqual([handled.length, new Set(handled).size], [200, 200]);
});

test("control routes answer on HTTP/2, and the preface may come in pieces", async (t) => {
  const p = await t.proxy({}, { reply: respond({}, "hi") });
  const client = session(t, p.url);
  const config = JSON.stringify({ target: p.up.url });
  const reloaded = await ask(client, "/_chaos/reload", { ...POST, "content-type": "application/json" }, config);
  assert.equal(JSON.parse(reloaded.text).version, 2);
  const wire = await frameClient(t, p.port, []);
  for (const byte of frames.PREFACE.subarray(0, 3)) {
    wire.write(Buffer.of(byte));
    await sleep(5);
  }
  wire.write(frames.PREFACE.subarray(3), frames.SETTINGS, request(1, "/"));
  assert.equal(await wire.ended(1), "HEADERS hi END");
  wire.write(headers(3, { ":method": "CONNECT", ":authority": "a:1" }));
  assert.match(await wire.ended(3), /needs a path/);
  assert.match((await exchange(t, p.port, "PROPFIND / HTTP/1.0\r\n\r\n")).text, /^HTTP\/1.1 200/);
});
