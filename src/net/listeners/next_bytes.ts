import type { Socket } from "node:net";
import { closeGently } from "../http/close_gently.ts";
import { lastWords, tooSlow } from "./connection.ts";

/** Reads once from a socket whose protocol is not yet known. It is closed if its client stops, or takes over `headMs`. */
export function onNextBytes(socket: Socket, headMs: number | undefined, take: (bytes: Uint8Array) => void): void {
  const leave = (lastBytes?: Uint8Array): void => {
    stop();
    closeGently(socket, lastBytes);
  };
  const received = (bytes: Uint8Array): void => {
    stop();
    take(bytes);
  };
  const timer = headMs === undefined ? undefined : setTimeout(() => leave(lastWords(tooSlow(headMs))), headMs);
  const stop = (): void => {
    clearTimeout(timer);
    socket.off("data", received).off("end", leave).off("close", stop);
  };
  socket.on("data", received).on("end", leave).on("close", stop).resume();
}
