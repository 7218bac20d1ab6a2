import type { Health } from "../../base/api.ts";
import type { Target } from "../../net/http/target.ts";
import { Demo } from "./demo.ts";
import { FetchTransport } from "../../net/upstream/fetch_transport.ts";
import { SocketTransport } from "../../net/upstream/socket_transport.ts";
import type { Transport } from "../../net/upstream/transport.ts";

export type Transports = Record<Target["transport"], Transport>;

/** One instance's ways of reaching upstreams, by the name that a target gives. */
export function createTransports(listener: Health["listener"]): Transports {
  return { network: listener === "socket" ? new SocketTransport() : new FetchTransport(), demo: new Demo() };
}
