import process from "node:process";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { buffer, type Message } from "../http/body.ts";
import { HeaderList } from "../http/header_list.ts";
import { endToEnd } from "../http/hop_by_hop.ts";
import { isLoopback } from "../http/loopback.ts";
import type { Body, Reply } from "../http/message.ts";
import { toReadableStream } from "../http/web_stream.ts";
import { tunnelTo } from "../http/tunnel.ts";
import { WebPeer } from "../websocket/web_peer.ts";
import { bodyOf, keepReadShapes } from "./fetch_body.ts";
import { type Caller, signsInConnection, type Transport, type UpstreamRequest } from "./transport.ts";
import { untraced } from "../../base/runtime/untraced.ts";

const SIZED_BYTES = 1024 * 1024;

/** The options by which a runtime chooses a call's connection. */
interface Route {
  client: Deno.HttpClient | undefined;
  keepalive: false | undefined;
  proxy: false | undefined;
}

/** Calls upstreams with the standard `fetch` and `WebSocket`, for hosts that give no sockets. */
export class FetchTransport implements Transport {
  /** Deno's clients, by what sets each apart from its default one. */
  readonly #clients = new Map<string, Deno.HttpClient>();

  constructor() {
    // `fetch` makes one for each call.
    keepShape(new URL("http://localhost/"));
    keepReadShapes();
  }

  send(call: UpstreamRequest, caller: Caller): Promise<Reply> {
    // On a pooled connection that breaks, fetch would send a write again by itself. One that is signed in would go on
    // to serve other clients.
    const isPooled = (call.method === "GET" || call.method === "HEAD") && !signsInConnection(call);
    // To a proxy that HTTP_PROXY names, loopback would mean its own machine.
    const isDirect = isLoopback(call.target.hostname);
    const route: Route = {
      client: "Deno" in globalThis ? this.#client(isPooled, isDirect) : undefined,
      keepalive: isPooled ? undefined : false,
      proxy: isDirect && "Bun" in globalThis ? false : undefined,
    };
    return untraced(() => (call.websocket ? openWebSocket : request)(call, caller, route));
  }

  close(): void {
    for (const client of this.#clients.values()) client.close();
    this.#clients.clear();
  }

  #client(isPooled: boolean, isDirect: boolean): Deno.HttpClient | undefined {
    if (isPooled && !isDirect) return undefined;
    const key = `${isPooled} ${isDirect}`;
    const create = (): Deno.HttpClient => Deno.createHttpClient(isPooled ? {} : { poolMaxIdlePerHost: 0 });
    if (!this.#clients.has(key)) this.#clients.set(key, isDirect ? withNoProxy(create) : create());
    return this.#clients.get(key);
  }
}

/** Deno has no option for this, but a client reads the variables only when it is made. */
function withNoProxy<T>(create: () => T): T {
  const before = process.env.NO_PROXY;
  process.env.NO_PROXY = "*,127.0.0.0/8,::1";
  try {
    return create();
  } finally {
    if (before === undefined) delete process.env.NO_PROXY;
    else process.env.NO_PROXY = before;
  }
}

async function request(call: UpstreamRequest, caller: Caller, { client, keepalive, proxy }: Route): Promise<Reply> {
  const { target, method, url, insecure } = call;
  const sent = new HeaderList(call.headers);
  const body = call.body && await framed({ headers: sent, body: call.body });
  if ((method === "GET" || method === "HEAD") && Number(sent.get("content-length") ?? 0) > 0) {
    throw new Error(`fetch cannot send a ${method} with a body; use the socket listener`);
  }
  sent.delete("expect");
  // Node's fetch has no other way to keep a connection out of its pool.
  if (signsInConnection(call)) sent.append("connection", "close");
  // Left to itself, fetch would ask for compression that the client never did.
  if (!sent.has("accept-encoding")) sent.append("accept-encoding", "identity");
  const cancel = keepShape(new AbortController());
  let finished = false;
  caller.onEnd(() => finished || cancel.abort());
  caller.reachedUpstream = true;
  const response = await fetch(target.origin + url.replace(/^\*$/, "/"), {
    method,
    headers: [...sent],
    body: body === null || body instanceof Uint8Array ? body : toReadableStream(body),
    redirect: "manual",
    signal: cancel.signal,
    duplex: "half",
    client,
    keepalive,
    // Bun's options.
    proxy,
    decompress: false,
    timeout: false,
    tls: insecure ? { rejectUnauthorized: false } : undefined,
  } as RequestInit).catch((error) => {
    if (/refused|dns|ENOTFOUND|certificate|unable to connect/i.test(`${error} ${error.cause}`)) {
      caller.reachedUpstream = false;
    }
    throw error;
  });

  const received = new HeaderList(endToEnd(HeaderList.fromWeb(keepShape(response, fetch).headers)));
  const stream = method === "HEAD" ? null : response.body;
  if (stream && wasDecoded(received.get("content-encoding") ?? "", sent)) {
    received.delete("content-encoding");
    received.delete("content-length");
    received.edit("etag", (tag) => tag.startsWith("W/") ? tag : `W/${tag}`);
  }
  finished = stream === null;
  const { status, statusText } = response;
  const answer = stream && await bodyOf(stream, Number(received.get("content-length")), () => finished = true);
  return { status, statusText, headers: received, body: answer, source: "upstream" };
}

/** `fetch` may chunk any stream, so a small body goes as bytes, with its length, and an empty one as none. */
async function framed(message: Message): Promise<Body> {
  const bytes = await buffer(message, message.headers.has("content-length") ? SIZED_BYTES : 0);
  return typeof bytes !== "string" && bytes.length === 0 ? null : message.body;
}

/** Whether `fetch` has undone this coding while it left the headers that announce it. Bun is told not to. */
function wasDecoded(coding: string, sent: HeaderList): boolean {
  if ("Bun" in globalThis) return false;
  if ("Deno" in globalThis) {
    return /^(gzip|br)$/i.test(coding) && !sent.has("range") && sent.get("accept-encoding") !== "identity";
  }
  const isNewNode = Number.parseInt(process.versions.undici ?? "") >= 7;
  return /^((x-)?gzip|deflate|br)(,|$)/i.test(coding) || isNewNode && coding === "zstd";
}

function openWebSocket({ target, url, headers }: UpstreamRequest, caller: Caller, route: Route): Promise<Reply> {
  const sent = new HeaderList(headers);
  const protocols = sent.get("sec-websocket-protocol")?.split(",").map((name) => name.trim());
  const own = [...sent].filter(([name]) => !/^(host|sec-websocket-.*)$/i.test(name));
  const options = { protocols, headers: Object.fromEntries(own), ...route };
  const socket = new WebSocket(target.origin.replace("http", "ws") + url, options as never);
  const peer = WebPeer.of(socket);
  caller.onEnd(() => peer.end());
  return new Promise((resolve, reject) => {
    socket.onerror = (event) => reject(new Error((event as ErrorEvent).message || "it refused the WebSocket"));
    socket.onopen = () => {
      caller.reachedUpstream = true;
      const accepted = new HeaderList(socket.protocol ? ["Sec-WebSocket-Protocol", socket.protocol] : []);
      resolve({ status: 101, headers: accepted, body: null, source: "upstream", tunnel: tunnelTo(peer) });
    };
  });
}
