import { CloseSocket, type MessageFilter, type Meter, type Peer, type Tunnel } from "../http/tunnel.ts";

/** Passes messages both ways through the faults' filters, until either end or a fault finishes the connection. */
export async function relay(client: Peer, server: Peer, { toClient, toServer, meters }: Tunnel): Promise<void> {
  let over = false;
  const pass = async (from: Peer, filters: MessageFilter[], to: Peer): Promise<void> => {
    for await (const event of filters.reduce((events, filter) => filter(events), from.events)) {
      if (over) return;
      await to.send(event);
    }
    to.end();
  };
  try {
    await Promise.all([
      pass(server, meters ? [...toClient, metered(meters.toClient)] : toClient, client),
      pass(client, meters ? [metered(meters.fromClient), ...toServer] : toServer, server),
    ]);
  } catch (error) {
    over = true;
    for (const peer of [client, server]) {
      if (error instanceof CloseSocket) peer.send({ type: "close", code: error.code, reason: "", at: 0 });
      peer.end();
    }
  }
}

function metered(meter: Meter): MessageFilter {
  return async function* (events) {
    for await (const event of events) {
      if (event.type === "message") {
        meter.bytes += event.data.length;
        if (meter.counter) meter.counter.count++;
      }
      yield event;
    }
  };
}
