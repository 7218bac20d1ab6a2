// One way to call and to serve, in each of the four ways that an end may speak.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import tls from "node:tls";
import { mendOnDeno } from "../../src/base/runtime/deno_http2.ts";
import { mendTlsOnDeno } from "../../src/base/runtime/deno_tls.ts";
import { identity, listening } from "./upstreams.ts";

export const ENDS = [
  { name: "plain" },
  { name: "TLS", isSecure: true },
  { name: "HTTP/2", isHttp2: true },
  { name: "HTTP/2 over TLS", isHttp2: true, isSecure: true },
];

/** So wide that only TCP holds a sender back. */
const WINDOW = 2 ** 30;
const WIDE = { settings: { initialWindowSize: WINDOW }, maxSessionMemory: 2000 };

/** Deno's TLS would write a head's Latin-1 as UTF-8. */
function asPeer(socket) {
  const { write } = socket;
  socket.write = (data, encoding, done) =>
    write.call(socket, typeof data === "string" ? Buffer.from(data, "latin1") : data, encoding, done);
  return mendTlsOnDeno(socket);
}

/** A TCP relay. It can stop reading what the proxy sends, whatever the runtime would make of a pause higher up. */
async function startValve(t, port, proxyIs) {
  const held = new Set();
  const pairs = new Set();
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    const far = net.connect({ port, host: "127.0.0.1", allowHalfOpen: true, noDelay: true }).on("error", () => {});
    const [proxy, peer] = proxyIs === "server" ? [far, near] : [near, far];
    const pair = { proxy, peer };
    pairs.add(pair);
    peer.pipe(proxy);
    proxy.pipe(peer);
    proxy.on("close", () => (pairs.delete(pair), peer.end().resume()));
    peer.on("close", () => proxy.end());
    t.defer(() => far.destroy());
  });
  return {
    ...await listening(t, server),
    pairs,
    shut: () => pairs.forEach((pair) => held.add(pair) && pair.proxy.unpipe().pause()),
    open: () => held.forEach((pair) => held.delete(pair) && pair.proxy.pipe(pair.peer)),
    /** As when the other end's process dies with input unread. */
    reset: () => pairs.forEach(({ proxy, peer }) => (proxy.resetAndDestroy(), peer.destroy())),
  };
}

/** An upstream, whose `serve(req, res)` a test sets. `config` is what a proxy needs to reach it through its `valve`. */
export async function startEnd(t, { isSecure, isHttp2 }) {
  const up = { serve: undefined };
  const serve = (req, res) => up.serve(req.on("error", () => {}), res.on("error", () => {}));
  const inner = isHttp2 ? http2.createServer(WIDE, serve) : http.createServer(serve);
  inner.on("session", (session) => session.on("connect", mendOnDeno).setLocalWindowSize(WINDOW));
  const { ca, ...keys } = await identity("127.0.0.1");
  const outer = isSecure && tls.createServer({ ...keys, ALPNProtocols: [isHttp2 ? "h2" : "http/1.1"] }, (socket) => {
    inner.emit("connection", asPeer(socket).on("error", () => {}));
  });
  // On Deno, an HTTP server that is not listening hangs up after each answer, though it has promised keep-alive.
  const { port } = await listening(t, inner);
  const valve = await startValve(t, outer ? (await listening(t, outer)).port : port, "client");
  const target = `${isSecure ? "https" : "http"}://127.0.0.1:${valve.port}`;
  return Object.assign(up, { valve, config: { target, upstream: { ca: t.file("ca.pem", ca), http2: !!isHttp2 } } });
}

/**
 * A client with one connection. `open` gives a call: `request` to write to, and `ended`, which never rejects, with its
 * `status`, `headers`, `bytes` and whether it `isWhole`. With `keeps`, it has its `body` too.
 */
export async function connectEnd(t, { isSecure, isHttp2 }, port) {
  const valve = await startValve(t, port, "server");
  const place = { port: valve.port, host: "127.0.0.1" };
  const secure = { ...place, rejectUnauthorized: false, ALPNProtocols: [isHttp2 ? "h2" : "http/1.1"] };
  const socket = (isSecure ? asPeer(tls.connect(secure)) : net.connect(place)).on("error", () => {});
  t.defer(() => socket.destroy());
  await once(socket, isSecure ? "secureConnect" : "connect");
  const createConnection = () => socket.setNoDelay(true);
  const session = isHttp2 && mendOnDeno(http2.connect("http://h", { ...WIDE, createConnection }), socket);
  if (session) session.on("error", () => {}).setLocalWindowSize(WINDOW);
  const agent = Object.assign(new http.Agent({ keepAlive: true, maxSockets: 1 }), { createConnection });
  t.defer(() => agent.destroy());

  function open(method, path, headers = {}, { keeps } = {}) {
    const chunks = [];
    const call = { bytes: 0, isWhole: false };
    const take = (chunk) => (call.bytes += chunk.length, keeps && chunks.push(chunk));
    call.request = session
      ? session.request({ ":method": method, ":path": path, ...headers }, { endStream: false })
      : http.request({ ...place, method, path, headers, agent });
    call.ended = new Promise((resolve) => {
      const end = (isWhole) => resolve(Object.assign(call, { isWhole, body: Buffer.concat(chunks) }));
      call.request.on("error", () => end(false)).on("response", (head) => {
        Object.assign(call, { status: head[":status"] ?? head.statusCode, headers: session ? head : head.headers });
        if (!session) head.on("data", take).on("error", () => {}).on("close", () => end(head.complete));
      });
      if (session) call.request.on("data", take).on("close", () => end(!call.request.rstCode && !socket.destroyed));
    });
    return call;
  }
  return { open, valve, socket };
}
