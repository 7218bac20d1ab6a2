import { setTimeout as sleep } from "node:timers/promises";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { knownLength } from "../http/body.ts";
import { Cut } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import { type ClientConnection, type Reply, sendsBody } from "../http/message.ts";
import { toReadableStream } from "../http/web_stream.ts";
import { NO_FRAME, noteClosing, type Peer, type SocketEvent, type Tunnel } from "../http/tunnel.ts";
import { relay } from "../websocket/relay.ts";
import { endingBy, type Link, NO_CONNECTION, type Watcher } from "./link.ts";

/** A runtime drops what it has not yet written when a body fails, so a failure waits for that to leave. */
const FLUSH_MS = 30;

/** On a unix or vsock address, Deno's scheme is `http+unix` or `http+vsock`. */
const URL_PARTS = /^(\w+)(?:\+\w+)?:\/\/([^/?#]*)(.*)$/s;

/** Accepts a WebSocket in the runtime's own way. The peer is given once it is open. */
export type Upgrade = (protocol: string | undefined) => { response: Response; peer: Promise<Peer> };

export interface WebClient {
  ip?: string;
  port?: number;
  upgrade?: Upgrade;
  /** Set on every proxied response, in place of any of the same name. */
  headers?: Record<string, string>;
}

/** A link made of a `Request` and a `Response` alone. With no socket to close, a cut is a 502 whose body breaks off. */
export class WebLink implements Link {
  readonly method: string;
  readonly target: string;
  readonly headers: HeaderList;
  readonly upgrade: string | undefined;
  readonly websocket: boolean;
  readonly ip: string;
  readonly connection: number;
  readonly client: ClientConnection = NO_CONNECTION;
  readonly scheme: string;
  readonly protocol = null;
  readonly connect = undefined;
  readonly #request: Request;
  readonly #client: WebClient;
  #watcher?: Watcher;
  #isSent = false;

  constructor(request: Request, client: WebClient = {}) {
    const [, scheme, host, target] = URL_PARTS.exec(request.url) ?? ["", "http", "", request.url];
    this.method = request.method;
    this.target = target || "/";
    this.scheme = scheme;
    this.headers = HeaderList.fromWeb(request.headers);
    // HTTP/2 carries the host outside the headers.
    if (!this.headers.has("host")) this.headers.append("host", host);
    this.websocket = client.upgrade !== undefined && this.headers.get("upgrade")?.toLowerCase() === "websocket";
    this.upgrade = this.websocket ? "websocket" : undefined;
    this.ip = client.ip ?? "";
    this.connection = client.port ?? 0;
    this.#request = request;
    this.#client = client;
  }

  takeBody(): AsyncIterable<Uint8Array> | null {
    return this.headers.get("content-length") === "0" ? null : this.#request.body;
  }

  trailers(): readonly string[] {
    return [];
  }

  watch(watcher: Watcher): void {
    const { signal } = this.#request;
    this.#watcher = watcher;
    if (signal.aborted) watcher.end("left");
    // Without `no-legacy-abort`, Deno also aborts once it has the response. From then on the body's reader tells who left.
    else signal.addEventListener("abort", () => this.#isSent || this.#left());
  }

  inform(): void {}

  send(reply: Reply): Response {
    const { status, statusText, tunnel, headers: { raw } } = reply;
    this.#isSent = true;
    if (tunnel) return this.#upgrade(reply, tunnel);
    const body = sendsBody(this.method, status) ? reply.body : null;
    const isWhole = body === null || body instanceof Uint8Array;
    const content = isWhole ? body : toReadableStream(this.#watched(body, knownLength(reply)), this.#left);
    const response = new Response(content as BodyInit | null, { status, statusText });
    // Deno takes twice as long over headers that come with the status.
    const { headers } = response;
    for (let i = 0; i < raw.length; i += 2) headers.append(raw[i], raw[i + 1]);
    for (const name in this.#client.headers) headers.set(name, this.#client.headers[name]);
    if (isWhole) this.#watcher?.end("complete");
    return keepShape(response);
  }

  cut(): Response {
    this.#watcher?.end("cut");
    const text = new TextEncoder().encode("chaos-edge: a fault broke this connection\n");
    async function* broken(): AsyncGenerator<Uint8Array> {
      yield text;
      await breakOff();
    }
    const headers = { "content-type": "text/plain", connection: "close", ...this.#client.headers };
    return new Response(this.method === "HEAD" ? null : toReadableStream(broken()), { status: 502, headers });
  }

  readonly #left = (): void => this.#watcher?.end("left");

  async *#watched(body: AsyncIterable<Uint8Array>, length = Infinity): AsyncGenerator<Uint8Array> {
    try {
      let last: Uint8Array | undefined;
      for await (const chunk of body) {
        if (chunk.length === 0) continue;
        // A runtime need not read on once it has the declared length, so the exchange ends before that is given.
        if ((length -= chunk.length) === 0) last = chunk;
        else yield chunk;
      }
      this.#watcher?.end("complete");
      if (last) yield last;
    } catch (error) {
      this.#watcher?.end(endingBy(error));
      await breakOff();
    }
  }

  #upgrade({ headers }: Reply, tunnel: Tunnel): Response {
    const { response, peer } = this.#client.upgrade!(headers.get("sec-websocket-protocol"));
    this.#watcher?.upgraded();
    peer.then((client) => relay(this.#leaving(client, tunnel), tunnel.upstream as Peer, tunnel), () => {}).finally(
      this.#left,
    );
    return response;
  }

  /** Ends the exchange once all that the client sent is taken, since a fault may keep the upstream from ever hearing of it. */
  #leaving(client: Peer, tunnel: Tunnel): Peer {
    const left = this.#left;
    async function* events(): AsyncGenerator<SocketEvent> {
      yield* client.events;
      noteClosing(tunnel, "client", NO_FRAME);
      left();
    }
    return { events: events(), send: (event) => client.send(event), end: () => client.end() };
  }
}

async function breakOff(): Promise<never> {
  await sleep(FLUSH_MS);
  // Bun prints a stack trace for any other reason.
  throw "Bun" in globalThis ? undefined : new Cut();
}
