import type { ProxiedRequest, Reply } from "../../net/http/message.ts";
import type { FaultResult, TrafficRecord } from "./record.ts";

/** What every observer may know of an exchange. One that needs more asks for it in its own type. */
export interface Observed {
  /** Given on arrival, and unique in this instance. */
  readonly id: number;
  readonly lane: string;
  readonly request: ProxiedRequest;
}

/** Is told of each exchange as it goes. These run on the hot path, so none may wait or throw. */
export interface Observer<Exchange extends Observed = Observed> {
  onStart?(exchange: Exchange): void;
  /** Once for each fault that fires. */
  onFault?(exchange: Exchange, result: FaultResult): void;
  /** The response's head is about to be sent. A dropped request has none. */
  onHead?(exchange: Exchange, reply: Reply): void;
  /** No later than the client can see the end. For a WebSocket, that is the end of its handshake. */
  onEnd?(exchange: Exchange, record: TrafficRecord): void;
}
