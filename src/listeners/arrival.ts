import type { Socket } from "node:net";
import { closeGently } from "../http/close_gently.ts";
import { lastWords, tooSlow } from "./connection.ts";
import { serveHttp } from "./http_versions.ts";
import type { Inbound, Port, Served } from "./inbound.ts";

/** A client's TCP connection, from its first byte to whatever turns out to serve it. */
export class Arrival implements Served {
  readonly #tcp: Socket;
  readonly #port: Port;
  #served?: Served;

  constructor(tcp: Socket, port: Port) {
    this.#tcp = tcp;
    this.#port = port;
    const inbound: Inbound = { socket: tcp, tcp, scheme: "http" };
    this.#awaitBytes(tcp, (first) => this.#served = serveHttp(inbound, first, port));
  }

  get isIdle(): boolean {
    return this.#served?.isIdle ?? true;
  }

  destroy(): void {
    this.#served?.destroy();
    this.#tcp.destroy();
  }

  #awaitBytes(socket: Socket, take: (first: Uint8Array) => void): void {
    const { headMs } = this.#port;
    const leave = (lastBytes?: Uint8Array): void => {
      stop();
      closeGently(socket, lastBytes);
    };
    const received = (first: Uint8Array): void => {
      stop();
      take(first);
    };
    const timer = headMs === undefined ? undefined : setTimeout(() => leave(lastWords(tooSlow(headMs))), headMs);
    const stop = (): void => {
      clearTimeout(timer);
      socket.off("data", received).off("end", leave).off("close", stop);
    };
    socket.on("data", received).on("end", leave).on("close", stop).resume();
  }
}
