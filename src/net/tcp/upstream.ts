import type { Socket } from "node:net";
import { batchWrites } from "../../base/write_batch.ts";
import { drained } from "../http/body.ts";
import { closeGently } from "../http/close_gently.ts";
import { ClientLeft, type Cut } from "../http/failures.ts";
import type { Body, Reply } from "../http/message.ts";
import type { OwnAddresses } from "../http/own_addresses.ts";
import type { Target } from "../http/target.ts";
import { refuseLoop } from "../upstream/dial.ts";
import { openSocket } from "../upstream/open_socket.ts";
import type { Caller } from "../upstream/transport.ts";
import { Answer, replyOf } from "./answer.ts";
import type { TcpLink } from "./link.ts";
import { reset } from "../http/reset.ts";

/** How much may wait for its faults, before its client has to. Latency delays this much side by side. */
const WINDOW_BYTES = 4 * 1024 * 1024;

/** What an exchange that waits takes, however short its message. */
const EXCHANGE_BYTES = 4096;

/** A message on its way to the upstream. It has only its link until its rules have let it go. */
interface Call {
  readonly link: TcpLink;
  body?: Body;
  caller?: Caller;
  resolve?(reply: Reply): void;
  reject?(error: unknown): void;
}

export type UpstreamEnd = "end" | "close" | "reset";

export interface UpstreamListener {
  /** The rules now in force, as a link has them. */
  rules(): unknown;
  /** Something has come that no open exchange is waiting for. `open` makes it a link's answer. */
  spoke(open: (link: TcpLink) => void): void;
  /** It could not be reached, and no exchange is there to say why. */
  refused(): void;
  /** This exchange is the next to be delivered. */
  answered(link: TcpLink): void;
  /** No answer can come to this one. */
  unanswered(link: TcpLink): void;
  /** `isFull` may have changed. */
  flowed(): void;
  /** Nothing more will come: the upstream has sent a FIN, could not be reached, or has reset the connection. */
  ended(how: UpstreamEnd): void;
}

function weighExchange(bytes = 0): number {
  return Math.max(bytes, EXCHANGE_BYTES);
}

/**
 * The transport of a TCP service: one client's own connection to it. Exchanges meet their faults side by side, but their
 * bytes pass in the order that they came, since no network reorders a stream or leaves a hole in it.
 */
export class TcpUpstream {
  readonly #listener: UpstreamListener;
  readonly #socket?: Socket;
  readonly #unsent: Call[] = [];
  #unsentBytes = 0;
  /** Sent, and waiting for an answer. */
  readonly #asked: Call[] = [];
  /** The exchange that gets what comes. */
  #answering?: TcpLink;
  /** What is full, and so has stopped the socket. */
  #brakes?: Set<object>;
  #isConnected = false;
  #isPacing = false;
  #hasClientEnded = false;
  #hasEnded = false;
  #isDropped = false;
  #failure?: { error: unknown };

  /** It connects at once, since a server may speak first. */
  constructor(target: Target, addresses: OwnAddresses, listener: UpstreamListener) {
    this.#listener = listener;
    try {
      this.#socket = refuseLoop(openSocket(target), target, addresses)
        .once("connect", () => (this.#isConnected = !this.#socket!.destroyed, this.#flush()))
        .on("data", (chunk: Uint8Array) => this.#onData(chunk))
        .on("drain", () => listener.flowed())
        .on("end", () => this.#onEnd())
        .on("error", (error) => this.#fail(error));
    } catch (error) {
      queueMicrotask(() => this.#fail(error));
    }
  }

  /** Whether the client has to wait before it sends more. */
  get isFull(): boolean {
    return this.#unsentBytes > WINDOW_BYTES || !!this.#socket?.writableNeedDrain;
  }

  /** The exchange that gets what comes, if its answer has begun. */
  get answering(): TcpLink | undefined {
    return this.#answering;
  }

  /** The last exchange, if all of it has been sent and no answer has begun. */
  get asking(): TcpLink | undefined {
    return this.#unsent.length === 0 ? this.#asked.at(-1)?.link : undefined;
  }

  /** Keeps a message's place, while it meets its rules. */
  expect(link: TcpLink): void {
    this.#unsent.push({ link });
    this.#unsentBytes += weighExchange(link.message!.length);
  }

  send(link: TcpLink, body: Body, caller: Caller): Promise<Reply> {
    if (link.answer) {
      caller.reachedUpstream = true;
      return Promise.resolve(replyOf(link.answer));
    }
    if (this.#failure) return Promise.reject(this.#failure.error);
    return new Promise((resolve, reject) => {
      const call = this.#unsent.find((one) => one.link === link);
      if (!call) return reject(new ClientLeft());
      call.body = body;
      call.caller = caller;
      call.resolve = resolve;
      call.reject = reject;
      this.#flush();
    });
  }

  write(chunk: Uint8Array): void {
    if (!this.#socket!.writable) return;
    batchWrites(this.#socket!);
    this.#socket!.write(chunk);
  }

  /** What comes from now on is another exchange's, unless this one's message is still on its way. */
  endAnswer(): void {
    if (this.#isPacing) return;
    this.#answering?.answer?.close();
    this.#answering = undefined;
  }

  /** Stops waiting for an answer to the messages that were sent, but for the last few, which may yet share one. */
  forgetAsked(keep = 0): void {
    while (this.#asked.length > keep) {
      const { link, reject } = this.#asked.shift()!;
      this.#listener.unanswered(link);
      reject!(new ClientLeft());
    }
  }

  /** It reads only while nothing that holds its bytes is full. */
  brake(holder: object, isFull: boolean): void {
    if (isFull && !this.#isDropped) {
      (this.#brakes ??= new Set()).add(holder);
      this.#socket?.pause();
    } else if (this.#brakes?.delete(holder) && this.#brakes.size === 0) this.#socket?.resume();
  }

  /** Passes the client's FIN on, after what it has sent. */
  end(): void {
    this.#hasClientEnded = true;
    this.#flush();
  }

  /** Passes nothing more, either way. */
  drop(): void {
    this.#isDropped = true;
    this.#socket?.resume();
  }

  /** With no mode, it is given up outright. Every link must have ended. */
  close(mode?: Cut["mode"]): void {
    this.drop();
    this.#isPacing = false;
    this.endAnswer();
    for (const { reject } of [...this.#unsent.splice(0), ...this.#asked.splice(0)]) reject?.(new ClientLeft());
    const socket = this.#socket;
    if (!socket || socket.destroyed) return;
    if (!mode || !this.#isConnected) socket.destroy();
    else if (mode === "close") closeGently(socket);
    else reset(socket);
  }

  #flush(): void {
    if (!this.#isConnected || this.#isPacing || this.#isDropped || this.#failure) return;
    while (this.#unsent[0]?.caller) {
      const call = this.#unsent[0];
      const { body, caller } = call;
      this.endAnswer();
      caller!.reachedUpstream = true;
      this.#asked.push(call);
      if (!(body instanceof Uint8Array)) return void this.#pace(body!);
      this.write(body);
      this.#sent();
    }
    if (this.#hasClientEnded && this.#unsent.length === 0 && this.#socket!.writable) this.#socket!.end();
  }

  async #pace(body: AsyncIterable<Uint8Array>): Promise<void> {
    this.#isPacing = true;
    try {
      for await (const chunk of body) {
        this.write(chunk);
        if (this.#socket!.writableNeedDrain) await drained(this.#socket!);
      }
    } catch (error) {
      if (!(error instanceof ClientLeft)) this.#socket!.destroy(error as Error);
      return;
    }
    this.#isPacing = false;
    if (this.#hasEnded) this.endAnswer();
    this.#sent();
    this.#flush();
  }

  #sent(): void {
    this.#unsentBytes -= weighExchange(this.#unsent.shift()?.link.message?.length);
    this.forgetAsked(this.#hasEnded ? 0 : WINDOW_BYTES / EXCHANGE_BYTES);
    this.#listener.flowed();
  }

  #onData(chunk: Uint8Array): void {
    if (this.#isDropped) return;
    if (this.#asked.length > 0) {
      // Nothing tells which of several messages this answers. The last gets the bytes, and the faults of all act on them.
      const calls = this.#asked.splice(0);
      this.#open(calls.at(-1)!.link, chunk);
      for (const { link, resolve } of calls) {
        this.#listener.answered(link);
        resolve!(replyOf(link.answer ?? null));
      }
    } else if (this.#answering && (this.#isPacing || this.#answering.rules === this.#listener.rules())) {
      this.#answering.answer!.add(chunk);
    } else {
      this.endAnswer();
      this.#listener.spoke((link) => this.#open(link, chunk));
    }
  }

  #open(link: TcpLink, chunk: Uint8Array): void {
    link.answer = new Answer({ pause: () => this.brake(link, true), resume: () => this.brake(link, false) });
    link.answer.add(chunk);
    this.#answering = link;
  }

  #onEnd(): void {
    if (this.#isDropped) return;
    this.#hasEnded = true;
    this.endAnswer();
    if (!this.#isPacing) this.forgetAsked();
    this.#listener.ended("end");
  }

  #fail(error: unknown): void {
    if (this.#isDropped || this.#failure) return;
    this.#failure = { error };
    this.#isPacing = false;
    this.endAnswer();
    const calls = [...this.#asked.splice(0), ...this.#unsent.splice(0)];
    for (const { reject } of calls) reject?.(error);
    // The journal has to have the cause, even if the client has yet to speak.
    if (calls.length === 0 && !this.#isConnected) this.#listener.refused();
    this.#listener.ended(this.#isConnected ? "reset" : "close");
  }
}
