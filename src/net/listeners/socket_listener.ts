import { ProxyError } from "../http/failures.ts";
import { errorReply } from "../http/message.ts";
import { Arrival } from "./arrival.ts";
import { lastWords } from "./connection.ts";
import { openFrontDoor, type Protocol } from "./front_door.ts";
import type { Port } from "./inbound.ts";
import type { Listen } from "./link.ts";

/** What a port may carry in place of HTTP. A reload can change that, so it is asked for each connection. */
export interface OtherProtocol extends Pick<Protocol, "serve"> {
  isSpoken(): boolean;
}

/** Serves HTTP on bare sockets, in the clear and under TLS. */
export function listenOnSockets(settings: Omit<Port, "handler">, other?: OtherProtocol): Listen {
  return (handler, options) => {
    const port = { ...settings, handler };
    const http: Protocol = {
      serve: (socket) => other?.isSpoken() ? other.serve(socket) : new Arrival(socket, port),
      overloaded: (why) =>
        other?.isSpoken() ? new Uint8Array() : lastWords(errorReply(new ProxyError("overloaded", why))),
    };
    return openFrontDoor(http, options, port.warn);
  };
}
