import { once } from "node:events";
import net, { type AddressInfo, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { countDescriptor, hasDescriptorFor, outOfDescriptors } from "../../base/descriptors.ts";
import type { Log } from "../../base/log.ts";
import type { Served } from "./inbound.ts";
import { type Listener, type ListenOptions, REOPEN_MS } from "./link.ts";

/** Bursts of thousands of connections are normal in a load test. */
const BACKLOG = 8192;

/** What is spoken on the sockets that a port accepts. */
export interface Protocol {
  /** Takes a socket over. It stays open when its client stops sending, until this closes it. */
  serve(socket: Socket): Served;
  /** The last words to a client for whom there is no room. */
  overloaded(why: string): Uint8Array;
}

/** A TCP port: it accepts clients while there are descriptors for them, and closes them when it is closed. */
export async function openFrontDoor(
  protocol: Protocol,
  { host, port, reusePort }: ListenOptions,
  warn: Log["warn"],
): Promise<Listener> {
  const connections = new Set<Served>();
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    // A socket that fails also closes, and that is all that there is to know.
    socket.on("error", () => {});
    if (!hasDescriptorFor("client")) {
      warn(`turned a client away: ${outOfDescriptors()}`);
      socket.write(protocol.overloaded(outOfDescriptors()), () => socket.destroy());
      return reopenSoon();
    }
    countDescriptor(socket);
    const connection = protocol.serve(socket);
    connections.add(connection);
    socket.on("close", () => connections.delete(connection));
  });
  // Deno accepts a whole burst before any of it can be turned away. If that uses up the descriptors, it stops accepting.
  let reopening: ReturnType<typeof setTimeout> | undefined;
  const reopenSoon = (): void => {
    if (!("Deno" in globalThis)) return;
    clearTimeout(reopening);
    reopening = setTimeout(() => {
      server.close();
      reopening = setTimeout(() => server.listen({ host, port: bound, reusePort, backlog: BACKLOG }));
    }, REOPEN_MS);
  };
  await once(server.listen({ host, port, reusePort, backlog: BACKLOG }), "listening");
  const bound = (server.address() as AddressInfo).port;
  server.on("error", (error) => warn(`could not accept a client: ${error.message}`));

  return {
    port: bound,
    async close(graceMs): Promise<void> {
      clearTimeout(reopening);
      server.close();
      for (const deadline = performance.now() + graceMs; connections.size > 0; await sleep(10)) {
        const late = performance.now() >= deadline;
        for (const connection of connections) {
          if ((late || connection.isIdle) && connections.delete(connection)) connection.destroy();
        }
      }
    },
  };
}
