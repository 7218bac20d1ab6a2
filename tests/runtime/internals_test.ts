// One test for each file of src/base/runtime. Most of those do nothing where their internal is missing, so after an
// upgrade of the runtime, these are what tells.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import { Readable } from "node:stream";
import tls from "node:tls";
import { mendOnDeno, wasGivenUp } from "../../src/base/runtime/deno_http2.ts";
import { mendTlsOnDeno, wasReset } from "../../src/base/runtime/deno_tls.ts";
import { Parser } from "../../src/base/runtime/http_parser.ts";
import { markHandshakeDone } from "../../src/base/runtime/tls_handshake.ts";
import { ignoreWriteErrors } from "../../src/base/runtime/write_errors.ts";
import { createAuthority, signerOf } from "../../src/net/tls/authority.ts";
import { until } from "../support/clients.ts";
import { gush, settled } from "../support/flow.ts";
import { frameUpstream, headers } from "../support/frames.ts";
import { http2Upstream, rpc } from "../support/http2.ts";
import { launch, ROOT } from "../support/processes.ts";
import { identity, listening } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

/** Both ends of a TLS connection, whose server's end is made as the listener makes it, and the TCP socket beneath that. */
async function tlsPair(t, prepareClient = () => {}) {
  const ca = await createAuthority();
  const secureContext = tls.createSecureContext(await (await signerOf(ca))(["localhost"]));
  const server = net.createServer();
  const { port } = await listening(t, server);
  const client = tls.connect({ port, host: "127.0.0.1", servername: "localhost", ca: ca.cert });
  prepareClient(client);
  const [tcp] = await once(server, "connection");
  const secure = new tls.TLSSocket(tcp, { isServer: true, secureContext });
  for (const end of [client, secure]) {
    end.on("error", () => {}).resume();
    t.defer(() => end.destroy());
  }
  await Promise.all([once(client, "secureConnect"), once(secure, "secure")]);
  return { client, secure, tcp };
}

/** What a script prints as JSON, in a Deno of its own, with one file of base/runtime imported as `runtime`. */
async function printedBy(t, name, script, { flags = [], env } = {}) {
  const file = t.file("main.mjs", `import * as runtime from "${ROOT}src/base/runtime/${name}";\n${script}`);
  const { code, stdout, output } = await launch(t, [Deno.execPath(), "run", "-A", ...flags, file], { env }).exited;
  assert.equal(code, 0, output);
  return JSON.parse(stdout);
}

test("http_parser: the runtime's llhttp gives heads, bodies, trailers and errors", () => {
  const seen = [];
  const parser = new Parser("requests", {
    onBegin: () => seen.push("begin"),
    onHead: ({ method, target, headers, keepAlive }) => void seen.push([method, target, headers, keepAlive]),
    onBody: (chunk) => seen.push(chunk),
    onEnd: (trailers) => seen.push(trailers),
  });
  const request = Buffer.from("PATCH /a?b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\nX: y\r\n\r\n");
  assert.equal(parser.feed(request), request.length);
  request.fill(0);
  const headers = ["Transfer-Encoding", "chunked"];
  assert.deepEqual(seen, ["begin", ["PATCH", "/a?b", headers, true], Buffer.from("hi"), ["X", "y"]]);
  assert.match(parser.feed(Buffer.from("?")).code, /^HPE_/);
  parser.close();
});

test("deno_http2: a session's traffic goes through the methods that are replaced on its handle", async (t) => {
  const up = await http2Upstream(t);
  const socket = net.connect(up.port, "127.0.0.1");
  await once(socket, "connect");
  const session = mendOnDeno(http2.connect(`http://127.0.0.1:${up.port}`, { createConnection: () => socket }), socket);
  t.defer(() => session.destroy());
  const handle = session[Object.getOwnPropertySymbols(session).find(({ description }) => description === "kHandle")];
  const unused = new Set(["receive", "getOutgoingChunk", "sendPending", "destroy"]);
  for (const name of unused) {
    const mended = handle[name];
    assert.match(String(mended), /inside/i, `${name} is not replaced`);
    handle[name] = (...args) => (unused.delete(name), mended(...args));
  }
  assert.equal((await rpc(session, "Get")).status, 200);
  session.destroy();
  await until(() => unused.size === 0, "the session to call each of them");
});

test("deno_http2: a session that nghttp2 has given up is told from one that its peer has closed", async (t) => {
  for (
    const [answer, expected] of [[(wire, id) => wire.write(headers(id, { x: "a".repeat(70_000) })), true], [
      (wire) => wire.socket.end(),
      false,
    ]]
  ) {
    const up = await frameUpstream(t, (wire, { id, isLast }) => isLast && answer(wire, id));
    const socket = net.connect(up.port, "127.0.0.1");
    t.defer(() => socket.destroy());
    await once(socket, "connect");
    const session = mendOnDeno(http2.connect(up.url, { createConnection: () => socket }), socket).on("error", () => {});
    await rpc(session, "Get");
    assert.equal(wasGivenUp(session), expected);
  }
});

test("deno_tls: a reset beneath TLS is told from a close", async (t) => {
  for (const [hangUp, expected] of [["resetAndDestroy", true], ["destroy", false]]) {
    const { client, secure, tcp } = await tlsPair(t, mendTlsOnDeno);
    secure.write("so that nothing is left unread");
    await once(client, "data");
    tcp[hangUp]();
    await until(() => client.destroyed);
    assert.equal(wasReset(client), expected, hangUp);
  }
});

test("deno_tls: a paused socket stops its sender, and an empty write finishes", async (t) => {
  const { client, secure } = await tlsPair(t, mendTlsOnDeno);
  client.pause();
  const flow = gush(secure);
  assert.ok(await settled(flow) < 32e6, `${flow.bytes} bytes were taken`);
  let isWritten = false;
  client.write("x");
  client.write("", () => isWritten = true);
  await until(() => isWritten);
  flow.stop();
  await until(() => client.resume().readableEnded);
});

test("deno_tls: so does one that has connected to a host's second address", async (t) => {
  let flow;
  const server = tls.createServer(await identity("localhost"), (socket) => flow = gush(socket.on("error", () => {})));
  const { port } = await listening(t, server);
  const gone = net.createServer();
  await once(gone.listen(port, "127.0.0.2"), "listening");
  await once(gone.close(), "close");
  const lookup = (_, __, give) =>
    setTimeout(give, 0, null, ["127.0.0.2", "127.0.0.1"].map((address) => ({ address, family: 4 })));
  const client = mendTlsOnDeno(
    tls.connect({ host: "localhost", port, lookup, autoSelectFamily: true, rejectUnauthorized: false }),
  );
  t.defer(() => client.destroy());
  assert.ok(await settled(await until(() => flow)) < 32e6, `${flow.bytes} bytes were taken`);
  assert.equal(client.autoSelectFamilyAttemptedAddresses.length, 2);
}, { lacks: Deno.build.os === "linux" ? [] : ["a second loopback address"] });

test("deno_tls: a socket that has ended both ways keeps what is still unread", async (t) => {
  for (const [prepare, expected] of [[() => {}, ""], [mendTlsOnDeno, "last words"]]) {
    const { client, secure } = await tlsPair(t, prepare);
    // A pause would keep the unmended one from hearing of the end.
    Readable.prototype.pause.call(client);
    secure.end("last words");
    await until(() => client._readableState.ended);
    await once(client.end(), "finish");
    assert.equal(client.destroyed ? "" : String(client.read()), expected);
    await until(() => client.resume().destroyed);
  }
});

test("deno_tls: a socket whose handshake never began is freed, at either end", async (t) => {
  const script = `import { once } from "node:events";
    import net from "node:net";
    import tls from "node:tls";
    const server = net.createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address();
    const closed = (socket) => new Promise((done) => socket.on("error", () => {}).on("close", () => done(new WeakRef(socket))));
    async function halfHello(mend) {
      net.connect(port, "127.0.0.1").resume().end(Uint8Array.of(0x16, 3, 1, 2, 0, 1));
      const [tcp] = await once(server, "connection");
      return closed(mend(new tls.TLSSocket(tcp, { isServer: true, SNICallback() {} })).resume());
    }
    const refused = (mend) => closed(mend(tls.connect(port, "127.0.0.1")));
    const refs = [await halfHello((socket) => socket), await halfHello(runtime.mendTlsOnDeno)];
    await once(server.close(), "close");
    refs.push(await refused((socket) => socket), await refused(runtime.mendTlsOnDeno));
    for (let i = 0; i < 5; i++) await new Promise((done) => setTimeout(() => done(gc()), 10));
    console.log(JSON.stringify(refs.map((ref) => ref.deref() ? "kept" : "freed")));`;
  const flags = ["--v8-flags=--expose-gc"];
  assert.deepEqual(await printedBy(t, "deno_tls.ts", script, { flags }), ["kept", "freed", "kept", "freed"]);
});

test("tls_handshake: node:http2 waits for a handshake that is over, until it is marked as done", async (t) => {
  for (const isMarked of [false, true]) {
    const { secure } = await tlsPair(t);
    if (isMarked) markHandshakeDone(secure);
    const session = http2.performServerHandshake(secure).on("error", () => {});
    t.defer(() => session.destroy());
    assert.equal(session.connecting, !isMarked);
  }
});

test("write_errors: a socket writes through _write and _writev, whose errors then leave it open", async (t) => {
  const { port } = await listening(t, net.createServer());
  const socket = net.connect(port, "127.0.0.1");
  t.defer(() => socket.destroy());
  await once(socket, "connect");
  const failed = [];
  const failing = Object.create(Object.getPrototypeOf(socket));
  for (const name of ["_write", "_writev"]) {
    assert.equal(typeof failing[name], "function", name);
    failing[name] = (...args) => (failed.push(name), args.at(-1)(new Error("EPIPE")));
  }
  ignoreWriteErrors(Object.setPrototypeOf(socket, failing));
  const write = () => new Promise((done) => socket.write("x", done));
  await write();
  socket.cork();
  const both = [write(), write()];
  socket.uncork();
  await Promise.all(both);
  assert.deepEqual([failed, socket.destroyed], [["_write", "_writev"], false]);
});

test("untraced: with Deno's tracing on, fetch adds a traceparent, but not in there", async (t) => {
  const up = await t.upstream();
  const script = `const get = async (path) => (await (await fetch("${up.url}" + path)).json()).url;
    console.log(JSON.stringify([await get("/traced"), await runtime.untraced(() => get("/untraced"))]));`;
  const env = { OTEL_DENO: "true", OTEL_EXPORTER_OTLP_ENDPOINT: up.url };
  const paths = await printedBy(t, "untraced.ts", script, { env });
  assert.deepEqual(paths.map((path) => "traceparent" in up.seen.find(({ url }) => url === path).headers), [
    true,
    false,
  ]);
});

test("keep_shape: V8 drops the code that it compiled for a class with no object left, unless one is kept", async (t) => {
  const trial = (keep) =>
    `(() => {
      class Short { constructor() { this.a = 1; this.b = 2; } }
      const read = (object) => object.b;
      (() => {
        %PrepareFunctionForOptimization(read);
        for (let i = 0; i < 20; i++) read(${keep}(new Short()));
        %OptimizeFunctionOnNextCall(read);
        read(new Short());
      })();
      const before = %ActiveTierIsTurbofan(read);
      for (let i = 0; i < 5; i++) gc();
      return [before, %ActiveTierIsTurbofan(read)];
    })()`;
  // Deno's own parser does not know V8's syntax.
  const script = `console.log(JSON.stringify(eval(${
    JSON.stringify(`[${trial("")}, ${trial("runtime.keepShape")}]`)
  })));`;
  const flags = ["--v8-flags=--allow-natives-syntax,--expose-gc"];
  assert.deepEqual(await printedBy(t, "keep_shape.ts", script, { flags }), [[true, false], [true, true]]);
});
