import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";

/**
 * For a server's `TLSSocket` that no `tls.Server` made. Only that would clear the undocumented `secureConnecting`, and until
 * then `node:http2` takes the handshake to be under way.
 */
export function markHandshakeDone(socket: TLSSocket): void {
  Object.assign(socket, { secureConnecting: false });
}

export function isHandshaking(socket: Socket): boolean {
  return (socket as { secureConnecting?: boolean }).secureConnecting === true;
}
