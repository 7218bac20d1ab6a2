import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { Channel, weighChunk } from "../http/channel.ts";
import { closeGently } from "../http/close_gently.ts";
import { markDisposable } from "../http/disposable.ts";
import { BrokenOff, TurnedDown } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import { asksToClose, endToEnd } from "../http/hop_by_hop.ts";
import type { Body, Reply } from "../http/message.ts";
import { tunnelTo } from "../http/tunnel.ts";
import type { Wire } from "../http/wire.ts";
import { fieldLines, requestLine } from "../http1/head.ts";
import type { Head } from "../../base/runtime/http_parser.ts";
import { responseHasBody } from "../http1/response_head.ts";
import { declaredFraming, type Framing, MessageWriter } from "../http1/writer.ts";
import type { Failure, Receiver, UpstreamConnection } from "./connection.ts";
import { isConnected } from "./open_socket.ts";
import type { Connections } from "./pool.ts";
import type { Caller, UpstreamRequest } from "./transport.ts";

const NONE: readonly string[] = [];

interface RequestHead {
  readonly text: string;
  readonly framing: Framing;
}

/** One request and its response. It has a connection until both are whole, or either fails. */
export class SocketCall implements Receiver {
  readonly reply: Promise<Reply>;
  readonly wire: Wire | undefined;
  isComplete = false;
  readonly #request: UpstreamRequest;
  readonly #caller: Caller;
  readonly #pool: Connections;
  #resolve!: (reply: Reply) => void;
  #reject!: (error: unknown) => void;
  #connection?: UpstreamConnection;
  /** The socket of a tunnel that is being opened for it. */
  #tunnel?: Socket;
  #onRelease?: () => void;
  #isCancelled = false;
  #isSent = false;
  #isReusable = true;
  /** The final response's. */
  #head?: Head;
  #isReplied = false;
  #isUnreadable = false;
  /** The body that came with the head. If that is all of it, as it mostly is, no stream is needed. */
  readonly #opening: Uint8Array[] = [];
  #stream?: Channel<Uint8Array>;
  #trailers = NONE;

  /** A request that goes verbatim has a `wire`, for its answer. */
  constructor(request: UpstreamRequest, caller: Caller, pool: Connections, wire?: Wire) {
    this.wire = wire;
    this.#request = request;
    this.#caller = caller;
    this.#pool = pool;
    this.reply = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    caller.onEnd(() => this.#cancel());
  }

  get hasHead(): boolean {
    return this.#head !== undefined;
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
      if (rest) this.wire?.trim(rest.length);
      this.#releaseIfDone();
    } else if (!this.takesUnreadable()) this.#abort(new Error(`it answered ${head.status}`));
  }

  /** The client may be less strict, so it gets the answer as it is, and the rest of the connection with it. */
  takesUnreadable(): boolean {
    if (!this.wire || this.#isReplied || this.isComplete && this.#head!.status >= 200) return false;
    this.#isUnreadable = this.isComplete = true;
    this.#connection!.handOver();
    this.#releaseIfDone();
    return true;
  }

  failed(error: Failure, unheard: boolean): void {
    const { method, body } = this.#request;
    const wasStale = unheard && this.#connection!.idleSince > 0 &&
      (error.code === "ECONNRESET" || error.code === "EPIPE");
    if (wasStale && !this.wire && body === null && (method === "GET" || method === "HEAD")) {
      this.#caller.reachedUpstream = false;
      return this.#send(true);
    }
    if (error instanceof TurnedDown) this.#caller.turnedDown?.(error);
    // What came before the failure is still the client's.
    if (this.#head && this.#head.status >= 200) this.#replyOnce(this.#head);
    const mode = error.code === undefined || error.isOrderly ? "close" : "reset";
    this.#abort(this.wire ? new BrokenOff(error, mode, this.#isReplied ? undefined : this.wire.peek()) : error);
  }

  #send(afresh: boolean): void {
    try {
      const head = requestHead(this.#request);
      const taken = afresh ? this.#pool.connect() : this.#pool.take();
      if (!("opened" in taken)) return this.#sendOn(taken, head);
      this.#connection = undefined;
      this.#tunnel = taken.socket;
      taken.opened.then((connection) => {
        this.#tunnel = undefined;
        if (this.#isCancelled) connection.socket.destroy();
        else this.#sendOn(connection, head);
      }).catch((error) => this.#isCancelled || this.#abort(error));
    } catch (error) {
      this.#abort(error);
    }
  }

  #sendOn(connection: UpstreamConnection, { text, framing }: RequestHead): void {
    const caller = this.#caller;
    const { body, target } = this.#request;
    const { socket } = this.#connection = connection;
    connection.attach(this);
    if (connection.idleSince > 0 || isConnected(socket)) caller.reachedUpstream = true;
    else socket.once(target.secure ? "secureConnect" : "connect", () => caller.reachedUpstream = true);
    const writer = keepShape(new MessageWriter(socket, text, framing));
    if (body !== null) connection.readDespiteWriteErrors();
    if (body === null || body instanceof Uint8Array) return this.#finishSending(writer, body ?? undefined);
    this.#upload(body, writer, connection).catch((error) => {
      this.#abort(error);
      caller.discardBody();
    });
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
    const { verbatim, headers } = this.#request;
    this.#isReusable = writer.end(last, this.#caller.trailers()) && !(verbatim && asksToClose(new HeaderList(headers)));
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
      wire: this.wire,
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
    return markDisposable(stream);
  }

  #releaseIfDone(): void {
    const connection = this.#connection;
    if (!connection || !this.isComplete || !this.#isSent) return;
    const head = this.#head!;
    const { socket } = connection;
    this.#release();
    if (this.#isUnreadable || head.status === 101) {
      this.#caller.onEnd(() => socket.writableEnded ? closeGently(socket) : socket.destroy());
      if (this.#isUnreadable) return this.#resolve(unreadReply(this.wire!, socket));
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
    this.#tunnel?.destroy();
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

/** Nothing is known of it but the status that it seems to have. */
function unreadReply(wire: Wire, socket: Socket): Reply {
  const status = /^\s*HTTP\/\S+ +(\d{3})/.exec(wire.peek().toString("latin1", 0, 100))?.[1];
  const source = status ? "upstream" : "proxy";
  return {
    status: Number(status ?? 502),
    headers: new HeaderList(),
    body: null,
    source,
    wire,
    tunnel: tunnelTo(socket, ""),
  };
}

function requestHead(request: UpstreamRequest): RequestHead {
  const { method, url, headers, body, upgrade, wantsTrailers, verbatim } = request;
  const declared = declaredFraming(new HeaderList(headers));
  const framing = declared ?? (body === null ? 0 : "chunked");
  let text = requestLine(method, url, verbatim) + fieldLines(headers);
  if (framing === "chunked" && declared === undefined) text += "Transfer-Encoding: chunked\r\n";
  if (verbatim) return { text: text + "\r\n", framing };
  if (wantsTrailers) text += "TE: trailers\r\n";
  text += `Connection: ${upgrade === undefined ? "keep-alive" : "Upgrade"}${wantsTrailers ? ", TE" : ""}\r\n`;
  if (upgrade !== undefined) text += fieldLines(["Upgrade", upgrade]);
  return { text: text + "\r\n", framing };
}
