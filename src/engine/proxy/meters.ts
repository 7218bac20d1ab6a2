// Counts what passes each way in an exchange: its bodies, the start of which is captured, or what its tunnel carries.
import { eventCounter, MessageCounter } from "../../net/http/message_counters.ts";
import { type ProxiedRequest, type Reply, sendsBody } from "../../net/http/message.ts";
import { type Closing, noteClosing, type Tunnel } from "../../net/http/tunnel.ts";
import { Flow } from "../journal/flow.ts";
import type { Snapshot } from "../snapshot.ts";

/** The exchange holds these itself, which spares each request an object. */
export interface Metered {
  readonly snapshot: Snapshot;
  readonly received: ProxiedRequest;
  /** How much of each body is captured. */
  readonly bodyBytes: number;
  /** The bodies as the client sent and got them, or what a WebSocket has carried. */
  requestFlow: Flow | undefined;
  responseFlow: Flow | undefined;
}

/** Gives the flow to which the request's body is to be added as it is read. */
export function meterRequest(exchange: Metered): Flow {
  return exchange.requestFlow = new Flow(exchange.snapshot.log.bodies, exchange.bodyBytes);
}

/** Has a reply that is about to be sent counted as it passes. */
export function meterReply(exchange: Metered, reply: Reply): void {
  const { body, tunnel } = reply;
  if (tunnel) {
    tunnel.meters = {
      fromClient: exchange.requestFlow = tunnelFlow(exchange, tunnel, "client"),
      toClient: exchange.responseFlow = tunnelFlow(exchange, tunnel, "upstream"),
    };
    return;
  }
  const flow = exchange.responseFlow = new Flow(exchange.snapshot.log.bodies, exchange.bodyBytes);
  if (body === null || !sendsBody(exchange.received.method, reply.status)) return;
  if (body instanceof Uint8Array) return flow.add(body);
  flow.counter = eventCounter(reply.headers);
  reply.body = flow.watching(body);
}

/** Nothing of a tunnel is captured. */
function tunnelFlow({ snapshot, received }: Metered, tunnel: Tunnel, from: Closing["by"]): Flow {
  const flow = new Flow(snapshot.log.bodies, 0);
  if (received.websocket) flow.counter = new MessageCounter((code) => noteClosing(tunnel, from, code));
  return flow;
}
