import type { Socket } from "node:net";
import { drained } from "../http/body.ts";
import type { Wire } from "../http/wire.ts";
import type { Writer } from "./writer.ts";

/** Writes an answer as its upstream did. The parsed body only sets the pace. */
export class WireWriter implements Writer {
  readonly #socket: Socket;
  readonly #wire: Wire;

  constructor(socket: Socket, wire: Wire) {
    this.#socket = socket;
    this.#wire = wire;
  }

  begin(): void {
    const bytes = this.#wire.take();
    if (bytes.length > 0 && this.#socket.writable) this.#socket.write(bytes);
  }

  write(): Promise<void> | undefined {
    const isFull = this.#socket.writableNeedDrain;
    // Waiting before the write, and not after it, ends the exchange no later than the client has its last byte.
    return isFull ? drained(this.#socket).then(() => this.begin()) : void this.begin();
  }

  /** If the upstream closes after it, the line does so too. */
  end(): boolean {
    this.begin();
    return true;
  }
}
