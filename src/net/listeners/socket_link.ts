import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { Channel, weighChunk } from "../http/channel.ts";
import { resetAfterWrites } from "../http/close_gently.ts";
import { dispose, isDisposable } from "../http/disposable.ts";
import { BrokenOff, Cut } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import type { Body, ClientConnection, Reply } from "../http/message.ts";
import type { Tunnel } from "../http/tunnel.ts";
import { fieldLines, statusLine } from "../http1/head.ts";
import { type Head, MAX_HEAD_BYTES } from "../../base/runtime/http_parser.ts";
import { responseHead } from "../http1/response_head.ts";
import { declaredFraming, MessageWriter, type Writer, writeText } from "../http1/writer.ts";
import { WireWriter } from "../http1/wire_writer.ts";
import { join } from "../websocket/join.ts";
import type { Inbound } from "./inbound.ts";
import { type Connect, type Ending, endingBy, expectsContinue, type Link, type Watcher } from "./link.ts";
import { ALREADY_SENT } from "./web_app.ts";

/** A client's leaving shows only once all that it sent has been read, so during a wait this much is. */
export const READ_AHEAD_BYTES = 1024 * 1024;

/** What a link needs of its connection. The last three are for the link whose turn it is. */
export interface Carrier extends ClientConnection {
  readonly id: number;
  readonly ip: string;
  readonly socket: Socket;
  readonly inbound: Inbound;
  pauseFor(reader: object): void;
  resumeFor(reader: object): void;
  answered(keepAlive: boolean): void;
  close(lastBytes?: Uint8Array): void;
  /** Stops reading HTTP, and gives the socket with all that came after the request still to be read. */
  handOver(): Socket;
}

const NONE: readonly string[] = [];

/** One request on an HTTP/1.1 connection. It writes nothing until those before it are answered, not even a cut. */
export class SocketLink implements Link {
  readonly method: string;
  readonly target: string;
  readonly headers: HeaderList;
  readonly upgrade: string | undefined;
  readonly websocket: boolean;
  readonly client: Carrier;
  readonly isOld: boolean;
  keepAlive: boolean;
  isAnswered = false;
  readonly #body: Channel<Uint8Array> | null = null;
  #trailers = NONE;
  /** Whether the client is holding its body back until it gets a 100. */
  #awaitsInvitation = false;
  #watcher?: Watcher;
  #hasTurn = false;
  #hasLeft = false;
  /** What waits for its turn: interim responses, and then the answer. */
  #interim = "";
  #answer?: () => void;

  constructor(head: Head, client: Carrier) {
    const headers = this.headers = new HeaderList(head.headers);
    const framing = declaredFraming(headers);
    const offer = head.upgrade ? headers.get("upgrade") : undefined;
    this.method = head.method;
    this.target = head.target;
    // After h2c, requests would pass where no rule could see them.
    this.upgrade = offer === undefined || /\bh2c\b/i.test(offer) ? undefined : offer;
    this.websocket = head.method === "GET" && offer?.toLowerCase() === "websocket";
    this.client = client;
    this.isOld = head.isOld;
    // Chunks in HTTP/1.0 may have been read another way by an earlier hop (RFC 9112, 6.1).
    this.keepAlive = head.keepAlive && !this.websocket && !(head.isOld && framing === "chunked");
    if (!framing) return;
    const source = { pause: () => client.pauseFor(this), resume: () => client.resumeFor(this) };
    this.#body = new Channel(source, READ_AHEAD_BYTES);
    this.#awaitsInvitation = expectsContinue(headers);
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

  get protocol(): string {
    return this.isOld ? "HTTP/1.0" : "HTTP/1.1";
  }

  get connect(): Connect | undefined {
    return this.client.inbound.connect;
  }

  get inbound(): Inbound {
    return this.client.inbound;
  }

  /** Whether any of its answer has been written. */
  get hasBegun(): boolean {
    return this.#hasTurn && this.isAnswered;
  }

  received(chunk: Uint8Array): void {
    this.#body!.push(chunk, weighChunk(chunk));
  }

  receivedAll(trailers: readonly string[]): void {
    this.#trailers = trailers;
    this.#awaitsInvitation = false;
    this.#body?.close();
  }

  takeTurn(): void {
    if (this.#hasLeft) return;
    this.#hasTurn = true;
    if (this.#interim !== "") writeText(this.client.socket, this.#interim);
    this.#answer?.();
  }

  /** The connection can no longer carry it. */
  left(): void {
    this.#hasLeft = true;
    this.#end("left");
  }

  takeBody(): AsyncIterable<Uint8Array> | null {
    return this.#body;
  }

  trailers(): readonly string[] {
    return this.#trailers;
  }

  watch(watcher: Watcher): void {
    if (this.#hasLeft) watcher.end("left");
    else this.#watcher = watcher;
  }

  inform(status: number, headers: readonly string[]): void {
    if (this.isOld || this.isAnswered || this.#hasLeft) return;
    const { socket } = this.client;
    if (status === 100) this.#awaitsInvitation = false;
    // Nothing slows an upstream's hints, so they must not pile up for a client that is not taking them.
    else if ((this.#hasTurn ? socket.writableLength : this.#interim.length) > MAX_HEAD_BYTES) return;
    const head = `${statusLine(status)}${fieldLines(headers)}\r\n`;
    if (this.#hasTurn) writeText(socket, head);
    else this.#interim += head;
  }

  send(reply: Reply): Response {
    const { tunnel, wire, cut } = reply;
    if (cut) {
      this.#end("broken");
      return this.#inTurn(() => this.#break(cut));
    }
    if (tunnel && wire) return this.#inTurn(() => this.#switchTo(tunnel, wire.take()));
    if (tunnel) {
      const own = ["Upgrade", tunnel.protocol, "Connection", "Upgrade"];
      const head = `${statusLine(101, reply.statusText)}${fieldLines([...own, ...reply.headers.raw])}\r\n`;
      return this.#inTurn(() => this.#switchTo(tunnel, Buffer.from(head, "latin1")));
    }
    // A client that was never invited may send its body or not, so what comes next could not be told from it.
    if (this.#awaitsInvitation) this.keepAlive = false;
    const { socket } = this.client;
    if (wire) return this.#inTurn(() => this.#write(new WireWriter(socket, wire), this.keepAlive, reply, reply.body));
    const { text, framing, keepAlive, hasBody } = responseHead(reply, this);
    const body = hasBody ? reply.body : null;
    return this.#inTurn(() => this.#write(new MessageWriter(socket, text, framing), keepAlive, reply, body));
  }

  cut(cut: Cut): Response {
    this.#end("cut");
    return this.#inTurn(() => this.#break(cut));
  }

  goAway(): void {
    this.keepAlive = false;
  }

  #inTurn(answer: () => void): Response {
    this.isAnswered = true;
    if (!this.#hasTurn) this.#answer = answer;
    else if (!this.#hasLeft) answer();
    return ALREADY_SENT;
  }

  #write(writer: Writer, keepAlive: boolean, reply: Reply, body: Body): void {
    if (body === null || body instanceof Uint8Array) {
      try {
        this.#finish(writer, keepAlive, reply, body ?? undefined);
      } catch (error) {
        this.#fail(error);
      }
    } else this.#stream(writer, keepAlive, reply, body).catch((error) => this.#fail(error, reply));
  }

  async #stream(
    writer: Writer,
    keepAlive: boolean,
    reply: Reply,
    body: AsyncIterable<Uint8Array>,
  ): Promise<void> {
    const onSent = isDisposable(body) ? dispose : undefined;
    writer.begin();
    for await (const chunk of body) {
      if (this.#hasLeft) return;
      await writer.write(chunk, onSent);
    }
    if (!this.#hasLeft) this.#finish(writer, keepAlive, reply);
  }

  #finish(writer: Writer, keepAlive: boolean, reply: Reply, last?: Uint8Array): void {
    // An upstream may answer first and read later.
    this.#end("complete", reply.source === "upstream");
    this.client.answered(writer.end(last, reply.trailers?.()) && keepAlive);
  }

  #fail(error: unknown, begun?: Reply): void {
    if (this.#hasLeft) return;
    this.#end(endingBy(error));
    if (begun?.wire) new WireWriter(this.client.socket, begun.wire).end();
    this.#break(error instanceof Cut ? error : error instanceof BrokenOff ? error.cut : new Cut());
  }

  #break({ mode, lastBytes }: Cut): void {
    if (mode === "close") return this.client.close(lastBytes);
    if (lastBytes?.length) this.client.socket.write(lastBytes);
    resetAfterWrites(this.client.inbound);
  }

  #switchTo(tunnel: Tunnel, head: Uint8Array): void {
    const socket = this.client.handOver();
    this.#watcher?.upgraded();
    socket.write(head);
    join(socket, tunnel).catch(() => {
      this.#end("broken");
      this.client.close();
    });
  }

  #end(ending: Ending, upstreamReadsOn = false): void {
    const watcher = this.#watcher;
    this.#watcher = undefined;
    watcher?.end(ending);
    if (!this.#body || upstreamReadsOn) return;
    // What is left of the upload is read and discarded, so that the connection can carry the next request.
    this.#body.close(new Error("the exchange is over"));
    this.client.resumeFor(this);
  }
}
