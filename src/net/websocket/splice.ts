import type { Duplex } from "node:stream";
import { closeGently } from "../http/close_gently.ts";
import type { Meter, Tunnel } from "../http/tunnel.ts";

/** Joins two sockets byte for byte, under backpressure. Each direction ends by itself, after what it still holds. */
export function splice(client: Duplex, server: Duplex, meters?: Tunnel["meters"]): void {
  pass(client, server, meters?.fromClient);
  pass(server, client, meters?.toClient);
}

function pass(from: Duplex, to: Duplex, meter: Meter | undefined): void {
  const end = (): void => void to.end();
  const close = (): void => closeGently(to);
  from.on("end", end).on("close", close).on("data", (chunk) => {
    meter?.add(chunk);
    if (to.writable && !to.write(chunk)) from.pause();
  });
  to.on("drain", () => from.resume());
  if (from.destroyed) close();
  else if (from.readableEnded) end();
  from.resume();
}
