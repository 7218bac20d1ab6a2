import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { BrokenOff, Cut, StreamReset, TurnedDown } from "../http/failures.ts";
import { reason } from "../../base/reason.ts";
import { isGrpc, statusFields } from "../http/grpc.ts";
import { HeaderList } from "../http/header_list.ts";
import { asksToClose, endToEnd } from "../http/hop_by_hop.ts";
import { type ClientConnection, HTTP2, type Reply, sendsBody } from "../http/message.ts";
import { sendFields, withoutPseudo } from "../http2/fields.ts";
import { IncomingBody } from "../http2/incoming_body.ts";
import { endBody, resetAfterWrites, writeChunk } from "../http2/outgoing_body.ts";
import { INTERNAL_ERROR, isOpen, PROTOCOL_ERROR } from "../http2/session.ts";
import type { Inbound, Port } from "./inbound.ts";
import type { Connect, Ending, Link, Watcher } from "./link.ts";
import { ALREADY_SENT } from "./web_app.ts";

/** What a link needs of its connection. */
export interface StreamCarrier extends ClientConnection {
  readonly id: number;
  readonly ip: string;
  readonly inbound: Inbound;
  readonly port: Port;
  goAway(): void;
  /** Ends the connection, with all its streams. */
  cut(cut: Cut, ending: Ending): void;
}

const NONE: readonly string[] = [];
const OVER = new Error("the exchange is over");

/** Nothing slows an upstream's hints, so they must not pile up for a client that is not taking them. */
const MAX_HINTS = 100;

/** One request on an HTTP/2 connection. */
export class Http2Link implements Link {
  readonly method: string;
  readonly target: string;
  readonly headers: HeaderList;
  readonly upgrade = undefined;
  readonly websocket = false;
  readonly protocol = HTTP2;
  readonly client: StreamCarrier;
  isAnswered = false;
  ending?: Ending;
  readonly #stream: ServerHttp2Stream;
  readonly #body: IncomingBody | null;
  #watcher?: Watcher;
  #hints = 0;

  constructor(stream: ServerHttp2Stream, head: IncomingHttpHeaders, raw: readonly string[], client: StreamCarrier) {
    this.method = head[":method"]!;
    this.target = head[":path"] ?? "";
    this.headers = headersOf(head, raw);
    this.client = client;
    this.#stream = stream;
    this.#body = stream.endAfterHeaders ? null : new IncomingBody(stream, client.inbound.socket).start();
  }

  get ip(): string {
    return this.client.ip;
  }

  get connection(): number {
    return this.client.id;
  }

  get scheme(): string {
    return this.client.inbound.scheme;
  }

  get connect(): Connect | undefined {
    return this.client.inbound.connect;
  }

  get inbound(): Inbound {
    return this.client.inbound;
  }

  takeBody(): AsyncIterable<Uint8Array> | null {
    return this.#body;
  }

  trailers(): readonly string[] {
    return this.#body?.trailers ?? NONE;
  }

  watch(watcher: Watcher): void {
    if (this.ending) watcher.end(this.ending);
    else this.#watcher = watcher;
  }

  inform(status: number, headers: readonly string[]): void {
    if (this.isAnswered || !this.#isWanted || ++this.#hints > MAX_HINTS) return;
    const raw = [":status", String(status), ...endToEnd(new HeaderList(headers))];
    try {
      sendFields(raw, (fields) => this.#stream.additionalHeaders(fields));
    } catch (error) {
      this.#warn(error);
    }
  }

  send(reply: Reply): Response {
    this.isAnswered = true;
    if (!this.#isWanted) this.end("left");
    else if (reply.cut) this.client.cut(reply.cut, "broken");
    else if (reply.reset !== undefined) this.#fail(new StreamReset(reply.reset));
    else {
      try {
        this.#respond(reply);
      } catch (error) {
        this.#warn(error);
        this.#fail(error);
      }
    }
    return ALREADY_SENT;
  }

  cut(cut: Cut): Response {
    this.isAnswered = true;
    this.#fail(cut);
    return ALREADY_SENT;
  }

  goAway(): void {
    this.client.goAway();
  }

  /** Only the first call counts. */
  end(ending: Ending, upstreamReadsOn = false): void {
    if (this.ending) return;
    this.ending = ending;
    this.#watcher?.end(ending);
    this.#watcher = undefined;
    if (!upstreamReadsOn) this.#body?.abandon(OVER);
  }

  get #isWanted(): boolean {
    return !this.ending && isOpen(this.#stream);
  }

  #respond(reply: Reply): void {
    const { status, headers } = reply;
    // These go with no body, and a client resets a stream that is shorter than it declared.
    if ((status === 204 || status === 205) && headers.get("content-length") !== "0") headers.delete("content-length");
    const body = sendsBody(this.method, status) ? reply.body : null;
    const isStreamed = body !== null && !(body instanceof Uint8Array);
    const trailers = isStreamed || body === null ? NONE : reply.trailers?.() ?? NONE;
    const waitForTrailers = isStreamed || trailers.length > 0;
    const endStream = !waitForTrailers && !(body as Uint8Array | null)?.length;
    // To a gRPC client, a date would be metadata that its server never sent.
    const options = { endStream, waitForTrailers, sendDate: !isGrpc(headers) && !this.inbound.redirect?.passThrough };
    sendFields([":status", String(status), ...endToEnd(headers)], (fields) => this.#stream.respond(fields, options));
    if (asksToClose(headers)) this.goAway();
    if (isStreamed) return void this.#pour(reply, body).catch((error) => this.#fail(error, reply));
    this.end("complete", reply.source === "upstream");
    if (waitForTrailers) endBody(this.#stream, body!, trailers);
    else if (!endStream) this.#stream.end(body!);
  }

  async #pour(reply: Reply, body: AsyncIterable<Uint8Array>): Promise<void> {
    let left = Number(reply.headers.get("content-length") ?? Infinity);
    for await (const chunk of body) {
      if (!this.#isWanted) return;
      const full = writeChunk(this.#stream, chunk);
      // With all of a declared length the client may leave, so the message has to end without delay.
      if ((left -= chunk.length) > 0) await full;
    }
    if (!this.#isWanted) return;
    this.end("complete", reply.source === "upstream");
    endBody(this.#stream, undefined, reply.trailers?.() ?? NONE);
  }

  /** `begun` is the reply whose head has been sent. */
  #fail(error: unknown, begun?: Reply): void {
    if (!this.#isWanted) return this.end("left");
    if (error instanceof Cut) {
      this.end("cut");
      if (error.scope === "connection") return this.client.cut(error, "cut");
      return resetAfterWrites(this.#stream, error.lastBytes ? PROTOCOL_ERROR : INTERNAL_ERROR);
    }
    if (error instanceof BrokenOff) return this.client.cut(error.cut, "broken");
    if (error instanceof StreamReset || !begun || !isGrpc(begun.headers)) {
      this.end("broken");
      // Some clients take a reset with no error for a clean end.
      return resetAfterWrites(this.#stream, error instanceof StreamReset && error.code || INTERNAL_ERROR);
    }
    // This is what a gRPC client makes of a lost connection. A reset would read as INTERNAL.
    const what = error instanceof TurnedDown ? "could not pass on the answer" : "the upstream broke off";
    const trailers = statusFields("UNAVAILABLE", `chaos-edge: ${what}: ${reason(error)}`);
    begun.trailers = () => trailers;
    this.end("broken");
    endBody(this.#stream, undefined, trailers);
  }

  #warn(error: unknown): void {
    this.client.port.warn(`a response could not be sent on HTTP/2: ${reason(error)}`);
  }
}

/** As HTTP/1.1 has them: `:authority` as `host`, and the cookies, which may come one to a line, on one (RFC 9113, 8.2.3). */
function headersOf(head: IncomingHttpHeaders, raw: readonly string[]): HeaderList {
  const headers = new HeaderList(withoutPseudo(raw));
  const { ":authority": authority, host, cookie } = head;
  if (authority !== undefined) {
    if (host !== undefined) headers.delete("host");
    headers.raw = ["host", authority, ...headers.raw];
  }
  if (cookie !== undefined) {
    let lines = 0;
    headers.edit("cookie", () => lines++ === 0 ? cookie : undefined);
  }
  return headers;
}
