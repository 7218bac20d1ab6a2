import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Watcher } from "./link.ts";

/** A client's connection to the socket listener, and the exchanges under way on it. */
export class Connection {
  /** Random, so that instances which share a journal do not give out the same. */
  readonly id: number = Math.ceil(Math.random() * 2 ** 30);
  /** More than one only when the client pipelines. */
  readonly watchers: Watcher[] = [];
  /** The responses that may not have been sent whole yet, oldest first. */
  readonly #responses: ServerResponse[] = [];
  readonly #socket: Socket;
  readonly #onClose: () => void;
  #ip?: string;

  constructor(socket: Socket, onClose: () => void) {
    this.#socket = socket;
    this.#onClose = onClose;
    socket.on("close", () => this.#closed());
  }

  get ip(): string {
    return this.#ip ??= (this.#socket.remoteAddress ?? "").replace(/^::ffff:/, "");
  }

  get isIdle(): boolean {
    return this.#responses.at(-1)?.writableFinished !== false || this.#socket.writableFinished;
  }

  /** Takes on a request, and gives how many are now unanswered. */
  admit(response: ServerResponse): number {
    while (this.#responses[0]?.writableFinished) this.#responses.shift();
    return this.#responses.push(response);
  }

  destroy(): void {
    this.#socket.destroy();
    this.#closed();
  }

  #closed(): void {
    this.#onClose();
    for (const watcher of this.watchers.splice(0)) watcher.end("left");
  }
}
