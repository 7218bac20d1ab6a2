import { Buffer } from "node:buffer";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws-framing";

export { sleep };

/** Waits for a condition, and gives its value. */
export async function until(test, what = String(test), ms = 20_000) {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(15)) {
    const value = await test();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** One request, on its own connection unless given an agent. It never rejects: `error` and `complete` tell how it ended. */
export function send(port, path, { method, headers = {}, body, json, leaveAfter = 30_000, agent = false } = {}) {
  if (json !== undefined) [body, headers] = [JSON.stringify(json), { "content-type": "application/json", ...headers }];
  if (body !== undefined && !Array.isArray(headers) && !headers["transfer-encoding"]) {
    headers = { "content-length": Buffer.byteLength(body), ...headers };
  }
  method ??= body === undefined ? "GET" : "POST";
  return new Promise((resolve) => {
    const start = performance.now();
    const reply = { status: null, headers: {}, chunks: [], times: [], interim: [], complete: false };
    const finish = (error) => {
      clearTimeout(timer);
      if (reply.body) return;
      Object.assign(reply, { error, ms: performance.now() - start, body: Buffer.concat(reply.chunks) });
      reply.text = reply.body.toString();
      try {
        reply.json = JSON.parse(reply.text);
      } catch { /* not JSON */ }
      resolve(reply);
    };
    const options = { host: "127.0.0.1", port, path, method, headers, agent, maxHeaderSize: 1 << 20 };
    const request = http.request(options, (response) => {
      const { statusCode: status, statusMessage, rawHeaders } = response;
      Object.assign(reply, { status, statusMessage, rawHeaders, headers: response.headers });
      response.on("data", (chunk) => (reply.chunks.push(chunk), reply.times.push(performance.now() - start)));
      response.on("end", () => (Object.assign(reply, { complete: true, trailers: response.trailers }), finish()));
      response.on("error", (error) => finish(error.code));
    });
    const timer = setTimeout(() => (finish("LEFT"), request.destroy()), leaveAfter);
    request.on("information", (info) => reply.interim.push(info));
    request.on("error", (error) => finish(error.code));
    request.end(body === undefined ? undefined : Buffer.from(body));
  });
}

/** A bare connection. */
export const connect = (t, port) => wireOf(t, net.connect(port, "127.0.0.1"), "connect");

/** Waits for a socket's event `ready`. `text` is what has come so far, as Latin-1, and `ending` is FIN or the error's code. */
export async function wireOf(t, socket, ready) {
  const wire = { socket, text: "", ending: undefined, write: (text) => socket.write(Buffer.from(text, "latin1")) };
  socket.on("data", (data) => wire.text += data.toString("latin1"));
  socket.on("end", () => wire.ending ??= "FIN").on("error", (error) => wire.ending ??= error.code);
  t.defer(() => socket.destroy());
  await once(socket, ready);
  return wire;
}

/** Writes to a bare connection, and gives all that came back once it has ended. */
export async function exchange(t, port, text) {
  const wire = await connect(t, port);
  wire.write(text);
  await until(() => wire.ending, "the connection to end");
  return { text: wire.text, ending: wire.ending };
}

/** Sends so many requests to the demo as fast as can be, a few hundred at a time. */
export async function flood(t, port, count) {
  const wire = await connect(t, port);
  for (let left = count; left > 0; left -= 500) {
    wire.text = "";
    wire.write("GET /orders HTTP/1.1\r\nhost: h\r\n\r\n".repeat(500));
    await until(() => wire.text.split("HTTP/1.1 200").length > 500);
  }
}

/** A WebSocket that keeps its `messages`, and its `closeCode` once it has closed. */
export async function openSocket(t, url, ...rest) {
  const socket = new WebSocket(url.replace("http", "ws"), ...rest);
  socket.messages = [];
  socket.on("message", (data, binary) => socket.messages.push(binary ? data : data.toString()));
  socket.on("close", (code) => socket.closeCode = code).on("error", () => {});
  t.defer(() => (socket.terminate(), until(() => socket.closeCode)));
  await once(socket, "open");
  return socket;
}

export const range = (n) => Array.from({ length: n }, (_, i) => i);
export const pattern = (n) => Buffer.alloc(n, "0123456789abcdefghijklmnopqrstuvwxyz");
