// Node's HTTP/2 session stops reading while it writes. Under TLS, a reset that meets such a write is never reported.
import type { Socket } from "node:net";
import process from "node:process";

const LOOK_MS = 1000;

interface WithHandle {
  _handle?: { getpeername?(into: object): number } | null;
}

/** On Node, calls `onReset` once the system says that `tcp` has no peer any more. `remoteAddress` would be a cached one. */
export function watchForReset(tcp: Socket, onReset: () => void): () => void {
  if (process.versions.deno || process.versions.bun) return () => {};
  const timer = setInterval(() => (tcp as WithHandle)._handle?.getpeername?.({}) && onReset(), LOOK_MS).unref();
  return () => clearInterval(timer);
}
