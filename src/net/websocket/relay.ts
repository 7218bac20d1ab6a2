import {
  CloseSocket,
  type Closing,
  type MessageFilter,
  type Meter,
  NO_FRAME,
  noteClosing,
  type Peer,
  type SocketEvent,
  type Tunnel,
} from "../http/tunnel.ts";

/** Passes messages both ways through the faults' filters, until either end or a fault finishes the connection. */
export async function relay(client: Peer, server: Peer, tunnel: Tunnel): Promise<void> {
  const { toClient, toServer, meters } = tunnel;
  let over = false;
  const pass = async (from: Peer, filters: MessageFilter[], to: Peer): Promise<void> => {
    const sent = watched(from.events, tunnel, from === client ? "client" : "upstream");
    for await (const event of filters.reduce<AsyncIterable<SocketEvent>>((events, filter) => filter(events), sent)) {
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
    noteClosing(tunnel, "proxy", error instanceof CloseSocket ? error.code : NO_FRAME);
    for (const peer of [client, server]) {
      if (error instanceof CloseSocket) peer.send({ type: "close", code: error.code, reason: "", at: 0 });
      peer.end();
    }
  }
}

async function* watched(events: Peer["events"], tunnel: Tunnel, from: Closing["by"]): AsyncGenerator<SocketEvent> {
  for await (const event of events) {
    if (event.type === "close") noteClosing(tunnel, from, event.code);
    yield event;
  }
  noteClosing(tunnel, from, NO_FRAME);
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
