import { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { closeGently } from "../http/close_gently.ts";
import type { Meter, Tunnel } from "../http/tunnel.ts";
import { reset } from "../http/reset.ts";

/** Joins two sockets byte for byte, under backpressure. Each direction ends by itself, after what it still holds. */
export function splice(client: Duplex, server: Duplex, meters?: Tunnel["meters"]): void {
  pass(client, server, meters?.fromClient);
  pass(server, client, meters?.toClient);
}

function pass(from: Duplex, to: Duplex, meter: Meter | undefined): void {
  const end = (): void => void to.end();
  let wasReset = false;
  // Under TLS, the socket that could be reset is out of reach here.
  const close = (): void => wasReset && to instanceof Socket && !("encrypted" in to) ? reset(to) : closeGently(to);
  from.on("error", (error: NodeJS.ErrnoException) => wasReset = error.code === "ECONNRESET");
  from.on("end", end).on("close", close).on("data", (chunk) => {
    meter?.add(chunk);
    if (to.writable && !to.write(chunk)) from.pause();
  });
  to.on("drain", () => from.resume());
  if (from.destroyed) close();
  else if (from.readableEnded) end();
  from.resume();
}
