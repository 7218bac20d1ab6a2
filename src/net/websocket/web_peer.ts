import { setTimeout as sleep } from "node:timers/promises";
import { Channel } from "../http/channel.ts";
import {
  CloseSocket,
  MESSAGE_LIMIT,
  NO_CODE,
  NO_FRAME,
  type Peer,
  READ_AHEAD_BYTES,
  type SocketEvent,
  weighEvent,
} from "../http/tunnel.ts";

/** What the standard `WebSocket` and Bun's server socket have in common. */
export interface WebSocketLike {
  send(data: string | Uint8Array<ArrayBuffer>): unknown;
  close(code?: number, reason?: string): void;
  /** How much is sent but not yet written; Bun's server socket has the method in its place. */
  readonly bufferedAmount?: number;
  getBufferedAmount?(): number;
}

/** Sending waits while more than this is unwritten. The standard has no event for that, so it is polled. */
export const UNWRITTEN_BYTES = 1024 * 1024;
const POLL_MS = 10;

/** For all the peers that are behind, together. Deno Deploy gives a process 512 MB. */
const BACKLOGS_BYTES = 2 * MESSAGE_LIMIT;

/** The backlogs that have grown past `READ_AHEAD_BYTES`. */
const backlogs = new Set<Channel<SocketEvent>>();

/** A peer over a runtime's own WebSocket, which answers pings by itself and cannot be paused. */
export class WebPeer implements Peer {
  // With no way to slow the sender, a backlog over the limit ends the connection.
  readonly events: Channel<SocketEvent> = new Channel({ pause: () => this.#overflowed(), resume() {} }, MESSAGE_LIMIT);
  readonly #socket: WebSocketLike;
  #open = true;

  constructor(socket: WebSocketLike) {
    this.#socket = socket;
  }

  static of(socket: WebSocket): WebPeer {
    const peer = new WebPeer(socket);
    socket.binaryType = "arraybuffer";
    socket.addEventListener("message", ({ data }) => peer.received(data));
    socket.addEventListener("close", ({ code, reason }) => peer.closed(code, reason));
    return peer;
  }

  received(message: string | ArrayBuffer | Uint8Array): void {
    if (this.#open && this.events.bytes > READ_AHEAD_BYTES && !hasRoomFor(this.events)) return this.#overflowed();
    const binary = typeof message !== "string";
    const data = binary ? new Uint8Array(message) : new TextEncoder().encode(message);
    const event = { type: "message", data, binary, at: performance.now() } as const;
    this.events.push(event, weighEvent(event));
  }

  closed(code: number, reason: string): void {
    this.#open = false;
    if (code !== NO_FRAME) this.events.push({ type: "close", code: code || NO_CODE, reason, at: performance.now() }, 0);
    this.events.close();
  }

  async send(event: SocketEvent): Promise<void> {
    if (!this.#open) return;
    if (event.type === "close") this.#close(event.code, event.reason);
    else if (event.type !== "message") return;
    else if (event.binary) this.#socket.send(new Uint8Array(event.data));
    else this.#socket.send(new TextDecoder("utf-8", { ignoreBOM: true }).decode(event.data));
    const socket = this.#socket;
    while (this.#open && (socket.bufferedAmount ?? socket.getBufferedAmount!()) > UNWRITTEN_BYTES) await sleep(POLL_MS);
  }

  /** A close frame cannot be left out here, so one that reports a failure stands in for a broken connection. */
  end(): void {
    backlogs.delete(this.events);
    if (this.#open) this.#close(1011, "connection cut");
  }

  /** The sender is told now. The reader is told after the backlog, which it may yet take. */
  #overflowed(): void {
    this.events.close(new CloseSocket(1009));
    if (this.#open) this.#close(1009, "the other end is not reading");
  }

  #close(code: number, reason: string): void {
    this.#open = false;
    if (code === NO_CODE || code === NO_FRAME) return this.#socket.close();
    try {
      this.#socket.close(code, reason);
    } catch {
      // A client socket may send only 1000 and 3000 to 4999, so 1011 goes out as 4011.
      this.#socket.close(code + 3000, reason);
    }
  }
}

/** Counts a backlog among the others, and gives whether they may grow. */
function hasRoomFor(backlog: Channel<SocketEvent>): boolean {
  let total = 0;
  for (const other of backlogs.add(backlog)) {
    if (other.bytes === 0) backlogs.delete(other);
    total += other.bytes;
  }
  return total <= BACKLOGS_BYTES;
}
