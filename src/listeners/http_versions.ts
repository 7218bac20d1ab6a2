import { Buffer } from "node:buffer";
import { closeGently } from "../http/close_gently.ts";
import { Connection, lastWords, tooSlow } from "./connection.ts";
import { Http2Connection } from "./http2_connection.ts";
import type { Inbound, Port, Served } from "./inbound.ts";

/** What TLS offers to clients, the preferred first. */
export const ALPN: readonly string[] = ["h2", "http/1.1"];

/** How HTTP/2's preface starts. No other request has this method (RFC 9113, 11.1). */
const PREFACE = Buffer.from("PRI ");

/** Serves a socket in the version of HTTP that its client speaks. `first` is what has already been read from it. */
export function serveHttp(inbound: Inbound, first: Uint8Array, port: Port): Served {
  if (!PREFACE.every((byte, i) => i >= first.length || first[i] === byte)) return new Connection(inbound, first, port);
  return first.length < PREFACE.length ? undecided(inbound, first, port) : new Http2Connection(inbound, first, port);
}

/** Waits for the rest of the first word, which could as well be `PUT` or `PROPFIND`. */
function undecided(inbound: Inbound, first: Uint8Array, port: Port): Served {
  const { socket } = inbound;
  const { headMs } = port;
  let served: Served | undefined;
  const leave = (lastBytes?: Uint8Array): void => {
    stop();
    closeGently(socket, lastBytes);
  };
  const received = (more: Uint8Array): void => {
    stop();
    served = serveHttp(inbound, Buffer.concat([first, more]), port);
  };
  const timer = headMs === undefined ? undefined : setTimeout(() => leave(lastWords(tooSlow(headMs))), headMs);
  const stop = (): void => {
    clearTimeout(timer);
    socket.off("data", received).off("end", leave).off("close", stop);
  };
  socket.on("data", received).on("end", leave).on("close", stop);
  return {
    get isIdle(): boolean {
      return served?.isIdle ?? true;
    },
    destroy: () => void (served ?? socket).destroy(),
  };
}
