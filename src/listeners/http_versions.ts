import { Connection } from "./connection.ts";
import type { Inbound, Port, Served } from "./inbound.ts";

/** What TLS offers to clients, the preferred first. */
export const ALPN: readonly string[] = ["http/1.1"];

/** Serves a socket in the version of HTTP that its client speaks. `first` is what has already been read from it. */
export function serveHttp(inbound: Inbound, first: Uint8Array, port: Port): Served {
  return new Connection(inbound, first, port);
}
