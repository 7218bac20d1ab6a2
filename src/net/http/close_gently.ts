import type { Socket } from "node:net";
import type { Duplex } from "node:stream";

const LINGER_MS = 2000;

/**
 * Sends what is pending and a FIN, then reads on for a while. Closing outright with input unread would send a reset,
 * which can make the other side discard bytes that it has not read yet (RFC 9112, 9.6).
 */
export function closeGently(socket: Duplex, lastBytes?: Uint8Array): void {
  if (socket.destroyed) return;
  const linger = (): void => {
    if (socket.destroyed) return;
    const timer = setTimeout(() => socket.destroy(), LINGER_MS);
    socket.once("close", () => clearTimeout(timer));
  };
  if (socket.writableFinished) linger();
  else socket.once("finish", linger);
  if (lastBytes && socket.writable) socket.write(lastBytes);
  if (socket.writable) socket.end();
  socket.resume();
}

/** A reset discards what is still to be written. `tcp` is the same socket, or the one beneath TLS. */
export function resetAfterWrites({ socket, tcp }: { socket: Socket; tcp: Socket }): void {
  if (socket.writableLength > 0) socket.write("", () => tcp.destroyed || tcp.resetAndDestroy());
  else if (!tcp.destroyed) tcp.resetAndDestroy();
}
