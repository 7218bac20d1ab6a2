import { Buffer } from "node:buffer";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { Channel, weighChunk } from "../http/channel.ts";
import { closeGently } from "../http/close_gently.ts";
import { HeaderList } from "../http/header_list.ts";
import { endToEnd } from "../http/hop_by_hop.ts";
import type { Body, Reply } from "../http/message.ts";
import { tunnelTo } from "../http/tunnel.ts";
import { fieldLines, requestLine } from "../http1/head.ts";
import type { Head } from "../../base/runtime/http_parser.ts";
import { responseHasBody } from "../http1/response_head.ts";
import { declaredFraming, type Framing, MessageWriter } from "../http1/writer.ts";
import type { Failure, Receiver, UpstreamConnection } from "./connection.ts";
import type { Pool } from "./pool.ts";
import type { Caller, UpstreamRequest } from "./transport.ts";

const NONE: readonly string[] = [];

/** One request and its response. It has a connection until both are whole, or either fails. */
export class SocketCall implements Receiver {
  readonly reply: Promise<Reply>;
  isComplete = false;
  readonly #request: UpstreamRequest;
  readonly #caller: Caller;
  readonly #pool: Pool;
  #resolve!: (reply: Reply) => void;
  #reject!: (error: unknown) => void;
  #connection?: UpstreamConnection;
  #onRelease?: () => void;
  #isCancelled = false;
  #isSent = false;
  #isReusable = true;
  /** The final response's. */
  #head?: Head;
  #isReplied = false;
  /** The body that came with the head. If that is all of it, as it mostly is, no stream is needed. */
  readonly #opening: Uint8Array[] = [];
  #stream?: Channel<Uint8Array>;
  #trailers = NONE;

  constructor(request: UpstreamRequest, caller: Caller, pool: Pool) {
    this.#request = request;
    this.#caller = caller;
    this.#pool = pool;
    this.reply = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    caller.onEnd(() => this.#cancel());
  }

  /** `onRelease` is called once the connection is free for another call, or lost. */
  start(onRelease?: () => void): void {
    this.#onRelease = onRelease;
    if (this.#isCancelled) this.#release();
    else this.#send(false);
  }

  onHead(head: Head): boolean {
    if (head.status >= 200 || head.status === 101 || head.status < 100) this.#head = head;
    else this.#caller.inform(head.status, head.headers);
    return !responseHasBody(this.#request.method, head.status);
  }

  onBody(chunk: Uint8Array): void {
    if (this.#stream) this.#stream.push(chunk, weighChunk(chunk));
    else this.#opening.push(chunk);
  }

  onEnd(trailers: readonly string[]): void {
    if (!this.#head) return;
    this.isComplete = true;
    this.#trailers = trailers;
    this.#stream?.close();
  }

  parsed(rest?: Uint8Array): void {
    const head = this.#head;
    if (!head) return;
    if (head.status >= 200) {
      this.#replyOnce(head);
      this.#releaseIfDone();
    } else if (head.status === 101 && head.upgrade && this.#request.upgrade !== undefined) {
      this.#connection!.handOver(rest);
      this.#releaseIfDone();
    } else this.#abort(new Error(`it answered ${head.status}`));
  }

  failed(error: Failure, unheard: boolean): void {
    const { method, body } = this.#request;
    const wasStale = unheard && this.#connection!.idleSince > 0 &&
      (error.code === "ECONNRESET" || error.code === "EPIPE");
    if (wasStale && body === null && (method === "GET" || method === "HEAD")) {
      this.#caller.reachedUpstream = false;
      return this.#send(true);
    }
    // What came before the failure is still the client's.
    if (this.#head && this.#head.status >= 200) this.#replyOnce(this.#head);
    this.#abort(error);
  }

  #send(afresh: boolean): void {
    const caller = this.#caller;
    const { body, target } = this.#request;
    try {
      const { text, framing } = requestHead(this.#request);
      const connection = this.#connection = afresh ? this.#pool.connect() : this.#pool.take();
      const { socket } = connection;
      connection.attach(this);
      if (connection.idleSince > 0) caller.reachedUpstream = true;
      else socket.once(target.secure ? "secureConnect" : "connect", () => caller.reachedUpstream = true);
      const writer = keepShape(new MessageWriter(socket, text, framing));
      if (body !== null) connection.readDespiteWriteErrors();
      if (body === null || body instanceof Uint8Array) return this.#finishSending(writer, body ?? undefined);
      this.#upload(body, writer, connection).catch((error) => {
        this.#abort(error);
        caller.discardBody();
      });
    } catch (error) {
      this.#abort(error);
    }
  }

  async #upload(body: AsyncIterable<Uint8Array>, writer: MessageWriter, { socket }: UpstreamConnection): Promise<void> {
    // An upstream may answer on the head alone, so that does not wait for the body.
    writer.begin();
    for await (const chunk of body) {
      if (!socket.writable) return this.#caller.discardBody();
      await writer.write(chunk);
    }
    this.#finishSending(writer);
  }

  #finishSending(writer: MessageWriter, last?: Uint8Array): void {
    this.#isReusable = writer.end(last, this.#caller.trailers());
    this.#isSent = true;
    this.#releaseIfDone();
  }

  #replyOnce(head: Head): void {
    if (this.#isReplied) return;
    this.#isReplied = true;
    this.#resolve(this.#replyOf(head, responseHasBody(this.#request.method, head.status) ? this.#body() : null));
  }

  #replyOf({ status, reason, headers }: Head, body: Body): Reply {
    return {
      status,
      statusText: reason,
      headers: new HeaderList(endToEnd(new HeaderList(headers))),
      body,
      source: "upstream",
      trailers: () => this.#trailers,
    };
  }

  #body(): Body {
    const opening = this.#opening;
    if (this.isComplete) return opening.length === 1 ? opening[0] : Buffer.concat(opening);
    // Once the connection has gone on to another call, it is not this body's to pause or resume.
    const stream = this.#stream = new Channel<Uint8Array>({
      pause: () => this.#connection?.socket.pause(),
      resume: () => this.#connection?.socket.resume(),
    });
    for (const chunk of opening.splice(0)) stream.push(chunk, weighChunk(chunk));
    return stream;
  }

  #releaseIfDone(): void {
    const connection = this.#connection;
    if (!connection || !this.isComplete || !this.#isSent) return;
    const head = this.#head!;
    const { socket } = connection;
    this.#release();
    if (head.status === 101) {
      this.#caller.onEnd(() => socket.writableEnded ? closeGently(socket) : socket.destroy());
      const tunnel = tunnelTo(socket, new HeaderList(head.headers).get("upgrade"));
      this.#resolve({ ...this.#replyOf(head, null), tunnel });
    } else if (head.keepAlive && this.#isReusable && !connection.hasStrayBytes) {
      if (this.#stream) socket.resume();
      this.#pool.keep(connection);
    } else if (socket.writableLength > 0) closeGently(socket);
    else socket.destroy();
  }

  #cancel(): void {
    if (this.isComplete && (!this.#connection || this.#caller.readsOn)) return;
    this.#isCancelled = true;
    this.#abort(new Error("the call was cancelled"));
  }

  #abort(error: unknown): void {
    // The journal may already say that the request was sent.
    this.#connection?.socket.uncork();
    this.#connection?.socket.destroy();
    this.#release();
    this.#stream?.close(error);
    this.#reject(error);
  }

  #release(): void {
    this.#connection?.attach(undefined);
    this.#connection = undefined;
    this.#onRelease?.();
  }
}

function requestHead(request: UpstreamRequest): { text: string; framing: Framing } {
  const { method, url, headers, body, upgrade, wantsTrailers } = request;
  const declared = declaredFraming(new HeaderList(headers));
  const framing = declared ?? (body === null ? 0 : "chunked");
  let text = requestLine(method, url) + fieldLines(headers);
  if (framing === "chunked" && declared === undefined) text += "Transfer-Encoding: chunked\r\n";
  if (wantsTrailers) text += "TE: trailers\r\n";
  text += `Connection: ${upgrade === undefined ? "keep-alive" : "Upgrade"}${wantsTrailers ? ", TE" : ""}\r\n`;
  if (upgrade !== undefined) text += fieldLines(["Upgrade", upgrade]);
  return { text: text + "\r\n", framing };
}
