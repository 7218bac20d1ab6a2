import { Buffer } from "node:buffer";
import type { TLSSocket } from "node:tls";
import { NO_HTTP2_SERVER } from "../http2/session.ts";
import { Connection } from "./connection.ts";
import { Http2Connection } from "./http2_connection.ts";
import type { Inbound, Port, Served } from "./inbound.ts";
import { onNextBytes } from "./next_bytes.ts";

/** What TLS offers to clients, the preferred first. */
export const ALPN: readonly string[] = NO_HTTP2_SERVER ? ["http/1.1"] : ["h2", "http/1.1"];

/** How HTTP/2's preface starts. No other request has this method (RFC 9113, 11.1). */
const PREFACE = Buffer.from("PRI ");

/** Serves a socket in the version of HTTP that its client speaks. `first` is what has already been read from it. */
export function serveHttp(inbound: Inbound, first: Uint8Array, port: Port): Served {
  if ((inbound.socket as TLSSocket).alpnProtocol === "h2") return new Http2Connection(inbound, first, port);
  if (!PREFACE.every((byte, i) => i >= first.length || first[i] === byte)) return new Connection(inbound, first, port);
  if (first.length < PREFACE.length) return undecided(inbound, first, port);
  if (!NO_HTTP2_SERVER) return new Http2Connection(inbound, first, port);
  port.notice(`a client was turned away: ${NO_HTTP2_SERVER}`);
  inbound.socket.destroy();
  return { isIdle: true, destroy() {} };
}

/** Waits for the rest of the first word, which could as well be `PUT` or `PROPFIND`. */
function undecided(inbound: Inbound, first: Uint8Array, port: Port): Served {
  const { socket } = inbound;
  let served: Served | undefined;
  onNextBytes(socket, port.headMs, (more) => served = serveHttp(inbound, Buffer.concat([first, more]), port));
  return {
    get isIdle(): boolean {
      return served?.isIdle ?? true;
    },
    destroy: () => void (served ?? socket).destroy(),
  };
}
