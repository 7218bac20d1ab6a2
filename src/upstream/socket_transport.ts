import { Buffer } from "node:buffer";
import { once } from "node:events";
import http, { type Agent, type ClientRequest, type IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { drained } from "../http/body.ts";
import { Channel } from "../http/channel.ts";
import { HeaderList } from "../http/header_list.ts";
import { endToEnd } from "../http/hop_by_hop.ts";
import type { Body, Reply } from "../http/message.ts";
import { MAX_HEAD_BYTES, NO_BYTES, writableHeaders } from "../http/wire.ts";
import { tunnelTo } from "../http/tunnel.ts";
import type { Caller, Transport, UpstreamRequest } from "./transport.ts";
import { Pool, type Pooled } from "./pool.ts";

/** Calls upstreams through `node:http`, which, unlike `fetch`, changes nothing and gives up the socket on an upgrade. */
export class SocketTransport implements Transport {
  readonly #pools = new Map<string, Pool>();

  send(call: UpstreamRequest, caller: Caller): Promise<Reply> {
    const pool = this.#poolFor(call);
    return new Promise((resolve, reject) => {
      const pooled = pool.take();
      const mayResend = pooled.reused && call.body === null && (call.method === "GET" || call.method === "HEAD");
      start(call, caller, pooled, resolve, (error) => {
        if (!mayResend || pooled.answered || error.code !== "ECONNRESET" && error.code !== "EPIPE") {
          return reject(error);
        }
        caller.reachedUpstream = false;
        resolve(new Promise((answered, failed) => start(call, caller, pool.connect(), answered, failed)));
      });
    });
  }

  close(): void {
    for (const pool of this.#pools.values()) pool.close();
  }

  #poolFor({ target, insecure }: UpstreamRequest): Pool {
    // A connection that was not verified must never serve a config that wants it verified.
    const key = insecure ? `${target.origin} insecure` : target.origin;
    let pool = this.#pools.get(key);
    if (pool) return pool;
    for (const [other, unused] of this.#pools) if (unused.isEmpty && this.#pools.delete(other)) unused.close();
    this.#pools.set(key, pool = new Pool(target, insecure));
    return pool;
  }
}

const UNFRAMED_BY_DEFAULT = /^(HEAD|DELETE|OPTIONS|TRACE)$/;

type Failure = Error & { code?: string };

function start(
  call: UpstreamRequest,
  caller: Caller,
  pooled: Pooled,
  resolve: (reply: Reply) => void,
  reject: (error: Failure) => void,
): void {
  const { socket } = pooled;
  let request: ClientRequest;
  try {
    request = createRequest(call, socket);
  } catch (error) {
    socket.destroy();
    return reject(error as Failure);
  }
  if (pooled.reused) caller.reachedUpstream = true;
  else socket.once(call.target.secure ? "secureConnect" : "connect", () => caller.reachedUpstream = true);

  let response: IncomingMessage | undefined;
  let settled = false;
  const fail = (error: Failure): void => {
    if (settled) return;
    settled = true;
    reject(error);
  };
  request.on("error", fail);
  request.on("information", ({ statusCode, rawHeaders }) => caller.inform(statusCode, rawHeaders));
  request.on("response", (incoming) => {
    if (incoming.statusCode! < 200) return void request.destroy(new Error(`it answered ${incoming.statusCode}`));
    settled = true;
    response = incoming.on("error", () => {});
    // By the time this runs, a small response has been parsed to its end, and can go on in one piece.
    queueMicrotask(() => resolve(toReply(incoming, bodyOf(incoming, call.method))));
  });
  if (call.websocket) {
    request.on("upgrade", (incoming, _, head) => {
      pooled.detach();
      socket.pause();
      if (head.length > 0) socket.unshift(head);
      resolve({ ...toReply(incoming, null), tunnel: tunnelTo(socket) });
    });
  } else request.on("close", () => settled || fail(new Error("it closed the connection")));
  caller.onEnd(() => {
    if (response?.complete && (request.writableEnded || caller.readsOn)) return void response.resume();
    fail(new Error("the call was cancelled"));
    if (!(call.websocket && socket.writableEnded)) socket.destroy();
  });

  if (call.body === null) request.end();
  else if (call.body instanceof Uint8Array) endRequest(request, caller, call.body);
  else {
    upload(call.body, request, pooled, caller).catch((error) => {
      request.destroy(error);
      socket.destroy();
      caller.discardBody();
    });
  }
}

function createRequest({ method, url, headers, body, websocket }: UpstreamRequest, socket: Socket): ClientRequest {
  const list = new HeaderList(headers);
  const unframed = (body !== null || method !== "GET") && !list.has("content-length") && !list.has("transfer-encoding");
  if (unframed && body !== null) list.append("Transfer-Encoding", "chunked");
  if (websocket) list.raw = [...list.raw, "Connection", "Upgrade", "Upgrade", "websocket"];
  // Node frames a list of headers at once, and would give a POST with no body an empty chunked one.
  const bare = unframed && body === null && !UNFRAMED_BY_DEFAULT.test(method);
  if (list.has("trailer") && !list.has("transfer-encoding")) list.delete("trailer");
  const agent = { keepAlive: true, protocol: "http:", addRequest: (sent: ClientRequest) => sent.onSocket(socket) };
  const request = http.request({
    agent: agent as unknown as Agent,
    method,
    path: url,
    headers: bare ? undefined : writableHeaders(list.raw),
    setHost: false,
    maxHeaderSize: MAX_HEAD_BYTES,
  });
  request.maxHeadersCount = 0;
  if (bare) {
    request.useChunkedEncodingByDefault = false;
    for (const [name, value] of list) request.appendHeader(name, value);
  }
  return request;
}

async function upload(
  body: AsyncIterable<Uint8Array>,
  request: ClientRequest,
  pooled: Pooled,
  caller: Caller,
): Promise<void> {
  const { socket } = pooled;
  pooled.readDespiteWriteErrors();
  // An upstream may answer on the head alone, so that does not wait for the body.
  request.write(NO_BYTES);
  await once(request, "socket");
  for await (const chunk of body) {
    if (!socket.writable) return caller.discardBody();
    request.write(chunk);
    // The socket is asked, since the request tells of no more drains once its response is complete.
    if (socket.writableNeedDrain) await drained(socket);
  }
  endRequest(request, caller);
}

function endRequest(request: ClientRequest, caller: Caller, last?: Uint8Array): void {
  request.addTrailers([...new HeaderList(caller.trailers())]);
  request.end(last);
}

function bodyOf(response: IncomingMessage, method: string): Body {
  const hasNone = method === "HEAD" || response.statusCode === 204 || response.statusCode === 304;
  if (!hasNone && !response.complete) return Channel.of(response);
  let whole: Uint8Array = response.read() ?? NO_BYTES;
  // Newer runtimes give one buffered chunk a call.
  for (let more; (more = response.read());) whole = Buffer.concat([whole, more]);
  response.resume();
  return hasNone ? null : whole;
}

function toReply(response: IncomingMessage, body: Body): Reply {
  return {
    status: response.statusCode!,
    statusText: response.statusMessage,
    headers: new HeaderList(endToEnd(new HeaderList(response.rawHeaders))),
    body,
    source: "upstream",
    trailers: () => response.rawTrailers,
  };
}
