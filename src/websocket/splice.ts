import type { Duplex } from "node:stream";
import { closeGently } from "../http/close_gently.ts";

/** Joins two sockets byte for byte, under backpressure. When either ends, so does the other, after what it still holds. */
export function splice(a: Duplex, b: Duplex): void {
  pass(a, b);
  pass(b, a);
}

function pass(from: Duplex, to: Duplex): void {
  const end = (): void => closeGently(to);
  from.on("data", (chunk) => to.writable && !to.write(chunk) && from.pause()).on("end", end).on("close", end);
  to.on("drain", () => from.resume());
  if (from.destroyed) end();
  from.resume();
}
