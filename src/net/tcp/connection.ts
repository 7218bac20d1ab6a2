import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { batchWrites } from "../../base/write_batch.ts";
import { chunks, drained } from "../http/body.ts";
import { closeGently } from "../http/close_gently.ts";
import { Cut } from "../http/failures.ts";
import { plainAddress } from "../http/loopback.ts";
import type { Reply } from "../http/message.ts";
import type { OwnAddresses } from "../http/own_addresses.ts";
import type { Target } from "../http/target.ts";
import { connectionId, type Served } from "../listeners/inbound.ts";
import type { Ending } from "../listeners/link.ts";
import type { Transport } from "../upstream/transport.ts";
import { replyOf } from "./answer.ts";
import { type Tally, type TcpClient, TcpLink } from "./link.ts";
import { reset } from "../http/reset.ts";
import { TcpUpstream, type UpstreamEnd, type UpstreamListener } from "./upstream.ts";

/** What either side sends after so long a silence begins another exchange, as a subscriber's messages do. */
const SILENCE_MS = 1000;

/** A read of this size is seldom an answer's last, so it is taken for that only after a short pause. */
const LARGE_BYTES = 8192;
const PAUSE_MS = 50;

/** So many answers may wait for their faults before the upstream has to. */
const MAX_UNDELIVERED = 64;

/** What the connections to one service share. */
export interface TcpPort {
  readonly target: Target;
  readonly addresses: OwnAddresses;
  /** Changes when the rules do. */
  rules(): unknown;
  /** The texts that those rules look for in a message. */
  texts(): readonly Uint8Array[];
  handle(link: TcpLink): void;
}

/** A client's connection to a TCP service. It divides the two streams into exchanges, and knows nothing of what they say. */
export class TcpConnection implements Served, TcpClient, UpstreamListener {
  readonly id: number = connectionId();
  readonly port: TcpPort;
  /** By `performance.now()`. */
  readonly openedAt: number = performance.now();
  exchanges = 0;
  fromClient = 0;
  toClient = 0;
  hasTls = false;
  isSilenced = false;
  readonly #socket: Socket;
  readonly #upstream: TcpUpstream;
  /** The exchanges that have not ended. */
  readonly #links: TcpLink[] = [];
  /** Those that have an answer, in the order that it came. */
  readonly #undelivered: TcpLink[] = [];
  #isDelivering = false;
  #isPaused = false;
  #isClosed = false;
  #upstreamEnd?: UpstreamEnd;
  /** When the client last sent anything. */
  #heardAt = 0;
  /** The end of the client's last message, while a rule looks for a text. */
  #tail?: Uint8Array;
  /** The last answer, if its exchange has ended. What follows it within `SILENCE_MS` is counted as more of it. */
  #lastAnswer?: { rules: unknown; at: number; tally: Tally };
  #timer?: ReturnType<typeof setTimeout>;

  constructor(socket: Socket, port: TcpPort) {
    this.#socket = socket;
    this.port = port;
    this.#upstream = new TcpUpstream(port.target, port.addresses, this);
    socket.on("data", (chunk: Uint8Array) => this.#onData(chunk))
      .on("end", () => this.isSilenced ? this.#close("left", "close") : this.#upstream.end())
      .on("error", () => this.#close("left", "reset"))
      .on("close", () => this.#onClose());
  }

  get ip(): string {
    return plainAddress(this.#socket.remoteAddress);
  }

  get isIdle(): boolean {
    return this.#socket.writableLength === 0 && this.#links.every(({ answer }) => answer?.pausedAt !== undefined);
  }

  destroy(): void {
    this.#close("left");
    this.#upstream.close();
    this.#socket.destroy();
  }

  /** Closes it, for a reason of the proxy's own. */
  abandon(): void {
    this.#close("broken", "close");
  }

  rules(): unknown {
    return this.port.rules();
  }

  transportFor(link: TcpLink): Pick<Transport, "send"> {
    return { send: ({ body }, caller) => this.#upstream.send(link, body, caller) };
  }

  spoke(open: (link: TcpLink) => void): void {
    const [link, last] = [this.#newLink(null), this.#lastAnswer];
    open(link);
    this.answered(link);
    if (!last || last.rules !== link.rules || performance.now() - last.at > SILENCE_MS) return this.#begin(link);
    link.tally = last.tally;
    this.deliver(link, replyOf(link.answer!));
  }

  refused(): void {
    this.#begin(this.#newLink(null));
  }

  answered(link: TcpLink): void {
    this.#lastAnswer = undefined;
    this.#undelivered.push(link);
    if (link.answer) link.answer.onPause = () => this.#onPause(link);
    this.#brake();
  }

  unanswered(link: TcpLink): void {
    this.#end(link, "complete");
  }

  flowed(): void {
    const isFull = this.#upstream.isFull && !this.isSilenced && !this.#isClosed && this.#upstreamEnd !== "reset";
    if (isFull === this.#isPaused) return;
    this.#isPaused = isFull;
    if (isFull) this.#socket.pause();
    else this.#socket.resume();
  }

  ended(how: UpstreamEnd): void {
    this.#upstreamEnd = how;
    this.flowed();
    this.#passEndOn();
  }

  deliver(link: TcpLink, reply: Reply): void {
    link.reply = reply;
    // A fault may have read ahead of the client.
    if (link.answer) link.answer.pausedAt = undefined;
    if (this.#undelivered.includes(link)) return void (this.#isDelivering || this.#deliverAll());
    this.#end(link, "complete");
    // An error of the proxy's own cannot be told in a protocol that it does not know.
    if (this.#upstreamEnd === "close" || this.#upstreamEnd === "reset") this.#passEndOn();
    else this.abandon();
  }

  cut({ mode }: Cut): void {
    this.#close("cut", mode);
  }

  silence(): void {
    this.isSilenced = true;
    this.#upstream.drop();
    this.flowed();
    if (this.#socket.readableEnded) this.#close("left", "close");
  }

  #onData(chunk: Uint8Array): void {
    if (this.#isClosed) return;
    this.fromClient += chunk.length;
    // To pass a later message would put a hole in the stream, and its answer would be taken for the lost one's.
    if (this.isSilenced) return this.#links.at(-1)?.watcher?.grew(chunk);
    if (this.#upstreamEnd === "reset") {
      // A client that reads only once it has sent everything would otherwise never come to the reset.
      if (this.#socket.writableNeedDrain) this.#close("broken", "reset");
      return;
    }
    this.hasTls ||= isTlsRecord(chunk);
    const upstream = this.#upstream;
    const { asking } = upstream;
    const lead = this.#leadOfText(chunk);
    const now = performance.now();
    // A message after one that a fault has held up gets a turn of its own, or it would be held for less.
    if (asking?.watcher?.isFaulted === false && !lead && this.#goesOn(asking, now)) {
      asking.watcher.grew(chunk);
      upstream.write(chunk);
    } else {
      if (asking && now - this.#heardAt > SILENCE_MS && !asking.watcher?.awaitsAnswer) upstream.forgetAsked();
      const link = this.#newLink(chunk);
      link.lead = lead;
      upstream.expect(link);
      this.#begin(link);
    }
    this.#heardAt = now;
    this.flowed();
  }

  #newLink(message: Uint8Array | null): TcpLink {
    const link = new TcpLink(this, message, this.port.rules());
    this.#links.push(link);
    return link;
  }

  #begin(link: TcpLink): void {
    this.exchanges++;
    this.port.handle(link);
  }

  #goesOn({ rules }: TcpLink, now: number): boolean {
    return now - this.#heardAt <= SILENCE_MS && rules === this.port.rules();
  }

  /** If a text that a rule looks for ends in this chunk: the part of it that came before, which is mostly none. */
  #leadOfText(chunk: Uint8Array): Uint8Array | undefined {
    const texts = this.port.texts();
    if (texts.length === 0) return this.#tail = undefined;
    const last = this.#links.at(-1);
    const tail = last && !last.answer && this.#tail || new Uint8Array();
    const both = Buffer.concat([tail, chunk]);
    const longest = Math.max(...texts.map(({ length }) => length));
    this.#tail = new Uint8Array(both.subarray(Math.max(0, both.length - longest + 1)));
    const starts = texts.map((text) => both.indexOf(text, Math.max(0, tail.length - text.length + 1)))
      .filter((start) => start !== -1);
    return starts.length === 0 ? undefined : tail.subarray(Math.min(...starts));
  }

  async #deliverAll(): Promise<void> {
    const socket = this.#socket;
    this.#isDelivering = true;
    try {
      for (let link; (link = this.#undelivered[0])?.reply;) {
        for await (const chunk of chunks(link.reply.body)) {
          if (this.#isClosed) return;
          this.toClient += chunk.length;
          link.tally?.(chunk.length);
          batchWrites(socket);
          if (!socket.write(chunk)) await drained(socket);
        }
        if (this.#isClosed) return;
        this.#undelivered.shift();
        this.#end(link, "complete");
        this.#brake();
        if (link.reply.source === "proxy") return this.abandon();
      }
    } catch (error) {
      return error instanceof Cut ? this.cut(error) : this.abandon();
    }
    this.#isDelivering = false;
    this.#passEndOn();
  }

  #brake(): void {
    this.#upstream.brake(this, this.#undelivered.length > MAX_UNDELIVERED);
  }

  #onPause(link: TcpLink): void {
    if (this.#isClosed || link !== this.#upstream.answering) return;
    const mayBeWhole = link.tally || link.reply && link.answer!.lastBytes < LARGE_BYTES && !link.watcher!.mayBeSpoiled;
    if (mayBeWhole) this.#settle(link, SILENCE_MS);
    else this.#lookAgain(PAUSE_MS);
  }

  /** An answer that a fault acts on stays open for what may follow. */
  #settle(link: TcpLink, openMs: number): void {
    const tally = link.tally ?? link.watcher!.answered();
    if (tally) this.#lastAnswer = { rules: link.rules, at: performance.now(), tally };
    if (tally || openMs <= 0) this.#upstream.endAnswer();
    if (this.#upstream.answering) this.#lookAgain(Math.max(openMs, PAUSE_MS));
  }

  #lookAgain(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const link = this.#upstream.answering;
      if (link?.answer?.pausedAt === undefined) return;
      if (link.reply) return this.#settle(link, SILENCE_MS - (performance.now() - link.answer.pausedAt));
      // A fault is reading the answer to learn its length.
      this.#upstream.endAnswer();
      if (this.#upstream.answering) this.#lookAgain(PAUSE_MS);
    }, ms);
  }

  /** The upstream's end reaches the client after all that came before it. */
  #passEndOn(): void {
    const how = this.#upstreamEnd;
    if (!how || this.#isClosed || this.isSilenced || this.#undelivered.length > 0) return;
    if (how === "end") this.#socket.end();
    else if (this.#links.length === 0) this.#close("broken", how);
  }

  #end(link: TcpLink, ending: Ending): void {
    const at = this.#links.indexOf(link);
    if (at !== -1) this.#links.splice(at, 1);
    link.end(ending);
  }

  /** After a FIN each way, messages that faults are holding still have to go out. */
  #onClose(): void {
    const isOrderly = this.#socket.readableEnded && this.#upstreamEnd === "end";
    if (!isOrderly) return this.#close("left", "reset");
    clearTimeout(this.#timer);
  }

  /** Ends both connections in the same way. */
  #close(ending: Ending, mode?: Cut["mode"]): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const link of this.#links.splice(0)) {
      // An answer that had paused in the client's hands was whole, as far as can be told.
      link.end(link.reply && link.answer?.pausedAt !== undefined ? "complete" : ending);
    }
    this.#upstream.close(mode);
    if (mode === "close") closeGently(this.#socket);
    else if (mode && !this.#socket.destroyed) reset(this.#socket);
  }
}

/**
 * A handshake record that holds just one hello, or one whole record of data (RFC 8446, 5.1 and 4). A hello need not
 * begin a read: MySQL's follows the request for TLS without waiting for an answer.
 */
function isTlsRecord(bytes: Uint8Array): boolean {
  if (bytes[1] !== 3) return false;
  const length = bytes[3] << 8 | bytes[4];
  if (bytes[0] === 0x17) return bytes[2] === 3 && length === bytes.length - 5;
  return bytes[0] === 0x16 && bytes[5] === 1 && bytes[6] === 0 && length === (bytes[7] << 8 | bytes[8]) + 4;
}
