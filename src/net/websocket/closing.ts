import type { Duplex } from "node:stream";
import { NO_FRAME, noteClosing, type Tunnel } from "../http/tunnel.ts";

/** Notes the end of either connection, in case no close frame has come before it. */
export function watchEnds(client: Duplex, tunnel: Tunnel, upstream: Duplex | undefined): void {
  const left = (): void => noteClosing(tunnel, "client", NO_FRAME);
  // A client's socket that closes with neither of these was closed by the proxy.
  client.prependListener("end", left).prependListener("error", left);
  if (!upstream) return;
  const broke = (): void => noteClosing(tunnel, "upstream", NO_FRAME);
  upstream.prependListener("end", broke).prependListener("close", broke);
}
