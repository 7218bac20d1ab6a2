import { once } from "node:events";
import type { Socket } from "node:net";
import type { Target } from "../http/target.ts";
import { openSocket } from "./open_socket.ts";

/** A single-threaded server can do nothing else, not even stop, while it waits on a connection. */
const SPARE_MS = 1000;

/** A client that has asked where to connect may be slow to do so on a busy machine, or may have given up. */
const PROMISED_MS = 5000;

interface Waiting {
  readonly socket: Socket;
  readonly timer: ReturnType<typeof setTimeout>;
  /** Whether it is meant for a client that is about to connect. */
  isPromised: boolean;
}

/**
 * A server on this machine, and the connections to it that have carried nothing yet. None is wasted, since some test
 * servers accept only one.
 */
export class LocalServer {
  readonly site: Target;
  /** Oldest first, which is the order in which the server accepts them. */
  readonly #waiting: Waiting[] = [];
  #isClosed = false;

  constructor(site: Target) {
    this.site = site;
  }

  /** Whether a client is about to connect. */
  get isAwaited(): boolean {
    return this.#waiting.some(({ isPromised }) => isPromised);
  }

  /** Gives whether it listens. If so, a connection is ready for the next client. */
  async prepare(): Promise<boolean> {
    const spare = this.#waiting.findIndex(({ isPromised, socket }) => !isPromised && isOpen(socket));
    const socket = spare === -1 ? this.#dial() : this.#remove(spare);
    const listens = spare !== -1 || await once(socket, "connect").then(() => true, () => false);
    if (listens) this.#add(socket, true);
    return listens;
  }

  async listens(): Promise<boolean> {
    const socket = this.#dial();
    return await once(socket, "connect").then(() => true, () => false).finally(() => socket.destroy());
  }

  /** For a client that has just connected. The server may already have written to it, or closed it. */
  takePromised(): Socket | undefined {
    const at = this.#waiting.findIndex(({ isPromised }) => isPromised);
    return at === -1 ? undefined : this.#remove(at);
  }

  /** Throws a `ProxyError` if the process can hold no more sockets. */
  connect(): Socket {
    const at = this.#waiting.findIndex(({ isPromised, socket }) => !isPromised && isOpen(socket));
    return at === -1 ? this.#dial() : this.#remove(at);
  }

  /** Takes back a connection whose request a fault has answered, for that request's retry. */
  giveBack(socket: Socket): void {
    this.#add(socket, false);
  }

  closeSpares(): void {
    for (const waiting of this.#waiting.filter(({ isPromised }) => !isPromised)) this.#drop(waiting);
  }

  close(): void {
    this.#isClosed = true;
    for (const waiting of [...this.#waiting]) this.#drop(waiting);
  }

  #dial(): Socket {
    return openSocket(this.site).on("error", () => {});
  }

  #add(socket: Socket, isPromised: boolean): void {
    if (this.#isClosed) return void socket.destroy();
    const timer = setTimeout(() => this.#drop(waiting), isPromised ? PROMISED_MS : SPARE_MS);
    const waiting: Waiting = { socket, timer, isPromised };
    this.#waiting.push(waiting);
  }

  #remove(at: number): Socket {
    const [{ socket, timer }] = this.#waiting.splice(at, 1);
    clearTimeout(timer);
    return socket;
  }

  #drop(waiting: Waiting): void {
    this.#remove(this.#waiting.indexOf(waiting)).destroy();
  }
}

export function isOpen(socket: Socket): boolean {
  return !socket.destroyed && !socket.readableEnded;
}
