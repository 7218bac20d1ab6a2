import type { Socket } from "node:net";
import { resetAfterWrites } from "./close_gently.ts";

/** How long a reset waits for what was written before it, which a peer that does not read never takes. */
const RESET_WAIT_MS = 500;

/** What was written goes first. A socket that has sent its FIN cannot be reset on every runtime. */
export function reset(socket: Socket): void {
  if (socket.writableEnded) return void socket.destroy();
  resetAfterWrites({ socket, tcp: socket });
  if (socket.destroyed) return;
  const timer = setTimeout(() => socket.destroyed || socket.resetAndDestroy(), RESET_WAIT_MS);
  socket.once("close", () => clearTimeout(timer));
}
