import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import tls from "node:tls";
import { pattern, range, sleep, until, wireOf } from "../support/clients.ts";
import { listenOnSockets } from "../../src/net/listeners/socket_listener.ts";
import { gush, settled } from "../support/flow.ts";
import {
  data,
  frame,
  frameClient,
  frameUpstream,
  goaway,
  headers,
  PREFACE,
  request,
  reset,
  SETTINGS,
} from "../support/frames.ts";
import { answerCall, ask, GRPC, http2Upstream, messages, open, rpc, session } from "../support/http2.ts";
import { RUNTIME } from "../support/processes.ts";
import { test } from "../support/world.ts";

test("a slow reader at either end holds up its own stream, and no other", async (t) => {
  let download;
  const up = await http2Upstream(t, (stream, { headers }) => {
    if (headers[":path"] === "/up") return stream.pause();
    if (headers[":path"] !== "/down") return answerCall(stream, pattern(2e6));
    stream.respond();
    download = gush(stream);
  }, { early: true });
  const client = session(t, (await t.proxy({}, { up })).url);
  const slow = open(client, "/down", GRPC).stream.pause();
  const upload = gush(open(client, "/up", GRPC).stream);
  const held = await Promise.all([settled(await until(() => download)), settled(upload)]);
  assert.ok(held.every((bytes) => bytes < 3e6), `${held}`);
  assert.equal((await rpc(client, "List", pattern(2e6))).body.length, 2e6);
  slow.resume();
  await until(() => download.bytes > 3e6);
});

test("the limits on streams and heads are announced, and a large head within them passes", async (t) => {
  const up = await http2Upstream(t, (stream, { headers }) => {
    stream.respond(Object.fromEntries(Object.entries(headers).filter(([name]) => name[0] === "x")), {
      endStream: true,
    });
  }, { settings: { maxHeaderListSize: 1 << 20 } });
  const p = await t.proxy({ upstream: { http2: true } }, { up });
  const client = session(t, p.url, { settings: { maxHeaderListSize: 1 << 20 } });
  const [{ maxConcurrentStreams, maxHeaderListSize }] = await once(client, "remoteSettings");
  assert.deepEqual([maxConcurrentStreams, maxHeaderListSize], [1000, 128 * 1024]);
  const fields = (count) => Object.fromEntries(range(count).map((i) => [`x-${i}`, "a".repeat(160)]));
  assert.equal((await ask(client, "/", fields(600))).headers["x-599"].length, 160);
  assert.deepEqual([(await ask(client, "/", fields(700))).status, up.seen.length], [undefined, 1]);
  const hasty = await ask(session(t, p.url), "/", fields(700));
  assert.deepEqual([hasty.reset, up.seen.length], [11, 1]);
});

test("a broken preface or frame ends that connection only", async (t) => {
  const p = await t.proxy();
  const bystander = session(t, p.url);
  await ask(bystander, "/");
  const openings = [
    [Buffer.from("PRI * HTTP/2.0\r\n\r\nXX\r\n\r\n")],
    [PREFACE, Buffer.alloc(100, 0xff)],
    [PREFACE, SETTINGS, frame("PING", 0, 0, "short")],
    [PREFACE, SETTINGS, frame("HEADERS", 5, 1, Buffer.alloc(9, 0xff))],
    [PREFACE, SETTINGS, frame("DATA", 0, 0, "x")],
  ];
  for (const opening of openings) {
    const wire = await frameClient(t, p.port, opening);
    await until(() => /GOAWAY\([1-9]|FIN|ECONNRESET|EPIPE/.test(wire.story(0)));
  }
  assert.deepEqual([(await ask(bystander, "/")).status, p.up.seen.length], [200, 2]);
});

test("clients that say goodbye with GOAWAY leave the process standing", async (t) => {
  // With this, glibc makes a use of freed memory fail at once.
  const p = await t.serve([], { env: { MALLOC_PERTURB_: "165" } });
  await Promise.all(
    range(8).map(async () => {
      for (const _ of range(5)) {
        const wire = await frameClient(t, p.port);
        wire.write(...range(16).map((i) => request(2 * i + 1, "/users")));
        await wire.ended(31);
        wire.write(goaway(0));
        await wire.ended(0);
      }
    }),
  );
  assert.deepEqual([(await p.send("/users")).status, p.run.code], [200, undefined]);
});

test("a client that opens and resets streams without end is disconnected", async (t) => {
  const p = await t.proxy({ routes: { "/hang": [{ hang: {} }] } });
  const wire = await frameClient(t, p.port);
  const resets = (from, count) =>
    range(count).map((i) => from + 2 * i).flatMap((id) => [request(id, "/hang"), reset(id, 8)]);
  wire.write(...resets(1, 800), request(1801, "/"));
  assert.deepEqual([/END$/.test(await wire.ended(1801)), wire.story(0)], [true, ""]);
  wire.write(...resets(1803, 3000));
  assert.match(await until(() => wire.story(0)), /^GOAWAY/);
  await wire.ended(0);
});

test("with a limit on heads, an unfinished one ends its connection, while a refused or slow request does not", async (t) => {
  const slowly = async () => (await sleep(700), new Response("late"));
  const listener = await listenOnSockets({ warn() {}, headMs: 500 })(slowly, { host: "127.0.0.1", port: 0 });
  t.defer(() => listener.close(0));
  const [stuck, patient] = [await frameClient(t, listener.port), await frameClient(t, listener.port)];
  await until(() => stuck.socket.bytesRead > 0 && patient.socket.bytesRead > 0);
  stuck.write(request(1, "/"), frame("HEADERS", 1, 3, Buffer.of(0x82)));
  patient.write(
    request(1, "/"),
    request(3, "/", Object.fromEntries(range(1000).map((i) => [`x${i}`, "a".repeat(100)]))),
  );
  await stuck.ended(0);
  assert.match(await patient.ended(1), /late.*END/);
  patient.write(request(5, "/"));
  assert.match(await patient.ended(5), /late.*END/);
});

test("a head or trailers past the proxy's limits are not blamed on the upstream", async (t) => {
  const head = { ":status": "200", "content-type": "application/grpc" };
  let frames;
  const up = await frameUpstream(t, (wire, { id, isLast }) => isLast && wire.write(...frames(id)));
  const p = await t.proxy({}, { up });
  const many = Object.fromEntries(range(4000).map((i) => [`x${i}`, "a"]));
  // Node 20 stops reading such a connection, and says nothing.
  for (const fields of [many, ...RUNTIME === "node" ? [] : [{ x: "a".repeat(70_000) }]]) {
    const status = { "grpc-status": "0", ...fields };
    const asTrailers = (id) => [headers(id, head), data(id, messages("a")), headers(id, status, true)];
    for (frames of [asTrailers, (id) => [headers(id, { ...head, ...status }, true)]]) {
      const { fields: got } = await rpc(session(t, p.url), "Get");
      assert.match(got["grpc-message"], /could not pass on the answer.*(this proxy's limit|past its limits)/);
    }
  }
});

test("a client that chose HTTP/2 in its handshake is not answered in HTTP/1.1", async (t) => {
  const options = { port: (await t.proxy()).port, host: "127.0.0.1", rejectUnauthorized: false, ALPNProtocols: ["h2"] };
  const wire = await wireOf(t, tls.connect(options), "secureConnect");
  wire.write("INVALID CONNECTION PREFACE\r\n\r\n");
  await until(() => wire.text || wire.ending);
  assert.doesNotMatch(wire.text, /HTTP\/1/);
});
