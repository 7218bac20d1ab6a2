import { Buffer } from "node:buffer";
import * as z from "zod";
import { Channel } from "../src/net/http/channel.ts";
import { CloseSocket, type Peer, type SocketEvent, weighEvent } from "../src/net/http/tunnel.ts";

const [GOING_AWAY, POLICY_VIOLATION, INTERNAL_ERROR] = [1001, 1008, 1011];

/** A long answer goes in pieces, so that others get in between. */
const PIECE_BYTES = 256 * 1024;
const MAX_CALLS = 256;

/** A call. With no `route`, it cancels the call of that id. The handshake alone says who is calling. */
const message = z.strictObject({
  id: z.uint32(),
  route: z.string().optional(),
  method: z.enum(["GET", "POST", "PUT", "DELETE"]).default("GET"),
  headers: z.partialRecord(z.enum(["content-type", "if-match"]), z.string()).optional(),
  body: z.string().optional(),
});

export type Message = z.output<typeof message>;

interface CallUnderWay {
  /** Of its answer, once that has begun. */
  reader?: ReadableStreamDefaultReader<Uint8Array>;
}

/**
 * The proxy's end of the control socket. An answer is a text message `{id, status}`, then binary ones: the id in 4 bytes,
 * and some body, or none at its end.
 */
export class CallPeer implements Peer {
  readonly events: Channel<SocketEvent> = new Channel({
    pause: () => this.#isFull = true,
    resume: () => this.#drain(),
  });
  readonly #call: (call: Message) => Promise<Response>;
  readonly #stopping: AbortSignal;
  readonly #calls = new Map<number, CallUnderWay>();
  readonly #waiting: (() => void)[] = [];
  #isFull = false;

  constructor(call: (call: Message) => Promise<Response>, stopping: AbortSignal) {
    this.#call = call;
    this.#stopping = stopping;
    stopping.addEventListener("abort", this.#goAway);
    if (stopping.aborted) this.#goAway();
  }

  async send(event: SocketEvent): Promise<void> {
    if (event.type === "ping") await this.#push({ ...event, type: "pong" });
    else if (event.type === "close") this.end(new CloseSocket(1000));
    else if (event.type === "message") this.#received(Buffer.from(event.data).toString());
  }

  end(error?: CloseSocket): void {
    this.#stopping.removeEventListener("abort", this.#goAway);
    this.events.close(error);
    for (const id of this.#calls.keys()) this.#forget(id);
    this.#drain();
  }

  readonly #goAway = (): void => this.end(new CloseSocket(GOING_AWAY));

  #received(text: string): void {
    let call: Message;
    try {
      call = message.parse(JSON.parse(text));
    } catch {
      return this.end(new CloseSocket(POLICY_VIOLATION));
    }
    if (call.route === undefined) this.#forget(call.id);
    else if (this.#calls.has(call.id) || this.#calls.size === MAX_CALLS) this.end(new CloseSocket(POLICY_VIOLATION));
    else this.#answer(call).catch(() => this.end(new CloseSocket(INTERNAL_ERROR)));
  }

  async #answer(call: Message): Promise<void> {
    const { id } = call;
    const underWay: CallUnderWay = {};
    this.#calls.set(id, underWay);
    // Once it is given up, its id may belong to a later call.
    const isWanted = (): boolean => this.#calls.get(id) === underWay;
    const { status, body } = await this.#call(call);
    if (!isWanted()) return await body?.cancel();
    const reader = underWay.reader = body?.getReader();
    await this.#push({ type: "message", binary: false, data: Buffer.from(JSON.stringify({ id, status })), at: 0 });
    for (let read = await reader?.read(); read?.value; read = await reader!.read()) {
      for (let at = 0; at < read.value.length && isWanted(); at += PIECE_BYTES) {
        await this.#push(piece(id, read.value.subarray(at, at + PIECE_BYTES)));
      }
    }
    if (!isWanted()) return;
    this.#calls.delete(id);
    await this.#push(piece(id, new Uint8Array()));
  }

  /** Waits while the client is behind, so that a stream is read no faster than it is taken. */
  async #push(event: SocketEvent): Promise<void> {
    this.events.push(event, weighEvent(event));
    if (this.#isFull) await new Promise<void>((wake) => this.#waiting.push(wake));
  }

  #drain(): void {
    this.#isFull = false;
    for (const wake of this.#waiting.splice(0)) wake();
  }

  #forget(id: number): void {
    this.#calls.get(id)?.reader?.cancel().catch(() => {});
    this.#calls.delete(id);
  }
}

function piece(id: number, bytes: Uint8Array): SocketEvent {
  const data = Buffer.concat([Buffer.alloc(4), bytes]);
  data.writeUInt32BE(id);
  return { type: "message", binary: true, data, at: 0 };
}
