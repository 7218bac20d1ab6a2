import type { Duplex } from "node:stream";
import { closeGently } from "../http/close_gently.ts";

/** Joins two sockets byte for byte, under backpressure. Each direction ends by itself, after what it still holds. */
export function splice(a: Duplex, b: Duplex): void {
  pass(a, b);
  pass(b, a);
}

function pass(from: Duplex, to: Duplex): void {
  const end = (): void => void to.end();
  const close = (): void => closeGently(to);
  from.on("data", (chunk) => to.writable && !to.write(chunk) && from.pause()).on("end", end).on("close", close);
  to.on("drain", () => from.resume());
  if (from.destroyed) close();
  else if (from.readableEnded) end();
  from.resume();
}
