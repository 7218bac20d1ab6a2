import { Duplex } from "node:stream";
import { closeGently } from "../http/close_gently.ts";
import type { Tunnel } from "../http/tunnel.ts";
import { watchEnds } from "./closing.ts";
import { splice } from "./splice.ts";

/** Joins a client's socket to the upstream after a 101: as a raw pipe, unless something has to read the messages. */
export async function join(client: Duplex, tunnel: Tunnel): Promise<void> {
  const { upstream } = tunnel;
  watchEnds(client, tunnel, upstream instanceof Duplex ? upstream : undefined);
  if (upstream instanceof Duplex && tunnel.toClient.length + tunnel.toServer.length === 0) {
    return splice(client, upstream, tunnel.meters);
  }
  // A fault may keep a close from reaching the other end, so here a client that stops sending counts as gone.
  client.on("end", () => closeGently(client));
  const [{ framedPeer }, { relay }] = await Promise.all([import("./framed_peer.ts"), import("./relay.ts")]);
  const server = upstream instanceof Duplex ? framedPeer(upstream, "upstream", tunnel) : upstream;
  await relay(framedPeer(client, "client", tunnel), server, tunnel);
}
