import type { Socket } from "node:net";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { UpstreamConnection } from "./connection.ts";
import { type Destination, dial } from "./dial.ts";
import { connectLending } from "./lent_reads.ts";
import type { Opening } from "./open_socket.ts";

/** Under the 5 s after which many servers close an idle connection, which could lose a request that cannot be resent. */
export const IDLE_MS = 4000;

/** Where a call gets its connection, and leaves it. */
export type Connections = Pick<Pool, "take" | "connect" | "keep">;

/** The keep-alive connections to one destination. */
export class Pool {
  readonly #destination: Destination;
  readonly #idleMs: number;
  readonly #open = new Set<Socket>();
  /** The most recently used is last. */
  #idle: UpstreamConnection[] = [];
  #sweeper?: ReturnType<typeof setTimeout>;
  #isClosed = false;

  constructor(destination: Destination, idleMs = IDLE_MS) {
    this.#destination = destination;
    this.#idleMs = idleMs;
  }

  get isEmpty(): boolean {
    return this.#open.size === 0;
  }

  take(): UpstreamConnection | Opening<UpstreamConnection> {
    for (let idle; (idle = this.#idle.pop());) {
      if (idle.socket.writable && performance.now() - idle.idleSince < this.#idleMs) return idle;
      idle.socket.destroy();
    }
    return this.connect();
  }

  connect(): UpstreamConnection | Opening<UpstreamConnection> {
    const dialled = dial(this.#destination, ["http/1.1"], connectLending);
    const socket = "opened" in dialled ? dialled.socket : dialled;
    this.#open.add(socket.on("close", () => this.#open.delete(socket)));
    if (!("opened" in dialled)) return keepShape(new UpstreamConnection(socket));
    return { socket, opened: dialled.opened.then((tunnel) => new UpstreamConnection(tunnel.resume())) };
  }

  keep(connection: UpstreamConnection): void {
    if (this.#isClosed) return void connection.socket.destroy();
    connection.idleSince = performance.now();
    this.#idle.push(connection);
    if (this.#idleMs !== Infinity) this.#sweeper ??= setTimeout(() => this.#sweep(), this.#idleMs);
  }

  /** A connection that is made after this carries one call. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#sweeper);
    for (const socket of this.#open) socket.destroy();
  }

  #sweep(): void {
    const limit = performance.now() - this.#idleMs;
    for (const { socket, idleSince } of this.#idle) if (idleSince <= limit) socket.destroy();
    this.#idle = this.#idle.filter(({ socket }) => !socket.destroyed);
    this.#sweeper = this.#idle.length > 0 ? setTimeout(() => this.#sweep(), this.#idleMs) : undefined;
  }
}
