import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { WebSocketServer } from "ws-framing";
import { pattern, sleep } from "./clients.ts";
import { launch } from "./processes.ts";

export async function listening(t, server, scheme = "http") {
  const sockets = new Set();
  server.on(
    "connection",
    (socket) => sockets.add(socket.on("close", () => sockets.delete(socket)).on("error", () => {})),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const hangUp = () => sockets.forEach((socket) => socket.destroy());
  let stopped;
  const stop = () => stopped ??= new Promise((done) => (server.close(done), hangUp()));
  t.defer(stop);
  return { port, url: `${scheme}://127.0.0.1:${port}`, sockets, hangUp, stop };
}

/** Echoes the request as JSON; a path that ends in `bytes` gives `?n=` bytes. */
export function standardReply(res, { method, url }) {
  const n = /bytes\?n=(\d+)/.exec(url)?.[1];
  if (n) {
    return res.writeHead(200, { "content-type": "application/octet-stream", "content-length": n }).end(pattern(+n));
  }
  respond({ "content-type": "application/json" }, JSON.stringify({ method, url }))(res);
}

export const respond = (headers, body, status = 200) => (res) =>
  res.writeHead(status, { "content-length": Buffer.byteLength(body), ...headers }).end(Buffer.from(body));

/** Sends each piece in a packet of its own, then ends, unless told to stay `open`. */
export const trickle = (headers, pieces, { open = false } = {}) => async (res) => {
  res.writeHead(200, headers).flushHeaders();
  for (const piece of pieces) {
    if (res.destroyed) return;
    res.write(piece);
    await sleep(2);
  }
  if (!open) res.end();
};

/** An HTTP server that keeps what it has `seen`, and echoes on WebSockets, whose server ends are its `peers`. */
export async function startUpstream(t, reply = standardReply, tls = undefined) {
  const [seen, peers] = [[], []];
  const serve = (req, res) => {
    const chunks = [];
    const { method, url, headers, rawHeaders } = req;
    const request = { method, url, headers, rawHeaders, port: req.socket.remotePort };
    res.on("close", () => request.cancelled = !res.writableFinished);
    req.on("data", (chunk) => chunks.push(chunk)).on("error", () => {}).on("end", () => {
      seen.push(Object.assign(request, { body: Buffer.concat(chunks), trailers: req.trailers }));
      reply(res, request);
    });
  };
  const options = { maxHeaderSize: 1 << 20, ...tls };
  const server = (tls ? https : http).createServer(options, serve);
  new WebSocketServer({ server, perMessageDeflate: true }).on("connection", (peer, req) => {
    peers.push(Object.assign(peer, { path: req.url, messages: [] }));
    peer.on("close", (code) => peer.closeCode = code).on("error", () => {}).on("message", (data, binary) => {
      peer.messages.push(data.toString());
      peer.send(data, { binary });
    });
  });
  return { ...await listening(t, server, tls ? "https" : "http"), seen, peers };
}

/** A server that speaks whatever `onData` makes it, for what no HTTP library would send. */
export async function startRawUpstream(t, onData) {
  const received = [];
  const server = net.createServer((socket) =>
    socket.on("data", (data) => {
      received.push(data.toString("latin1"));
      onData(socket, received.at(-1));
    })
  );
  return { ...await listening(t, server), received };
}

/** A key and a self-signed certificate for these subject names. It needs openssl. */
export async function certificate(t, name, names) {
  const make =
    `openssl req -x509 -newkey rsa:2048 -nodes -keyout ${name}.key -out ${name}.pem -days 1 -subj /CN=${name}`;
  const more = ["-addext", `subjectAltName=${names}`, "-addext", "basicConstraints=CA:FALSE"];
  assert.equal((await launch(t, [...make.split(" "), ...more]).exited).code, 0);
  return { key: readFileSync(`${t.dir}/${name}.key`), cert: readFileSync(`${t.dir}/${name}.pem`) };
}

let authority;

/** A server's key and certificate for these names, and the `ca` that signed it. */
export async function identity(...names) {
  const { createAuthority, signerOf } = await import("../../src/net/tls/authority.ts");
  authority ??= await createAuthority();
  return { ...await (await signerOf(authority))(names), ca: authority.cert };
}
