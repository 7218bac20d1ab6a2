import { Buffer } from "node:buffer";
import http2 from "node:http2";
import { mendOnDeno } from "../../src/base/runtime/deno_http2.ts";
import { listening } from "./upstreams.ts";

export const GRPC = { ":method": "POST", "content-type": "application/grpc", te: "trailers" };

/** Each text as a gRPC message. */
export const messages = (...texts) =>
  Buffer.concat(texts.flatMap((text) => {
    const prefix = Buffer.alloc(5);
    prefix.writeUInt32BE(Buffer.byteLength(text), 1);
    return [prefix, Buffer.from(text)];
  }));

const ROOMY = { maxSessionMemory: 1000, maxHeaderListPairs: 10_000, maxSendHeaderBlockLength: 1 << 20 };

export function session(t, url, options) {
  const client = http2.connect(url, { ...ROOMY, ...options }).on("error", () => {}).on("connect", mendOnDeno);
  t.defer(() => client.destroy());
  return client;
}

/** Opens a stream. Its fields fill as the answer comes, and `closed` gives it at the end. It never rejects. */
export function open(client, path, headers = {}, options = {}) {
  const stream = client.request({ ":path": path, ...headers }, { endStream: false, ...options });
  const call = { stream, headers: {}, trailers: {}, raw: [], rawTrailers: [], interim: [], chunks: [] };
  stream.on("error", () => {}).on("data", (chunk) => call.chunks.push(chunk));
  stream.on("headers", (fields) => call.interim.push(fields));
  stream.on("response", (headers, _, raw) => Object.assign(call, { headers, raw, status: headers[":status"] }));
  stream.on("trailers", (trailers, _, rawTrailers) => Object.assign(call, { trailers, rawTrailers }));
  call.closed = new Promise((resolve) =>
    stream.on("close", () => {
      const [body, fields] = [Buffer.concat(call.chunks), { ...call.headers, ...call.trailers }];
      resolve(Object.assign(call, { body, text: String(body), fields, reset: stream.rstCode }));
    })
  );
  return call;
}

export function ask(client, path, headers = {}, body = undefined) {
  const call = open(client, path, headers, { endStream: body === undefined });
  if (body !== undefined) call.stream.end(body);
  return call.closed;
}

/** A unary gRPC call. */
export const rpc = (client, method, text = "q", headers = {}) =>
  ask(client, `/shop.Cart/${method}`, { ...GRPC, ...headers }, messages(text));

/** Answers as a gRPC server does. */
export function answerCall(stream, body = messages("a", "b", "c"), trailers = { "grpc-status": "0" }) {
  stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true, sendDate: false });
  stream.on("wantTrailers", () => stream.sendTrailers(trailers)).end(body);
}

/** An HTTP/2 server that keeps what it has `seen`. It replies when a request has ended, or with `early` at its head. */
export async function http2Upstream(t, reply = (stream) => answerCall(stream), { early, tls, settings } = {}) {
  const seen = [];
  const options = { ...ROOMY, settings, ...tls };
  const server = tls ? http2.createSecureServer(options) : http2.createServer(options);
  server.on("session", (session) => session.on("connect", mendOnDeno)).on("stream", (stream, headers, _, raw) => {
    const request = { stream, headers, raw, rawTrailers: [], chunks: [], session: stream.session };
    seen.push(request);
    stream.on("error", () => {}).on("data", (chunk) => request.chunks.push(chunk));
    stream.on("trailers", (_, __, rawTrailers) => request.rawTrailers = rawTrailers);
    stream.on("close", () => request.reset = stream.rstCode).on("end", () => {
      request.body = Buffer.concat(request.chunks);
      if (!early && !stream.closed && !stream.destroyed) reply(stream, request);
    });
    if (early) reply(stream, request);
  });
  return { ...await listening(t, server, tls ? "https" : "http"), seen };
}
