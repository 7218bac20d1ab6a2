import { type Log, seldom } from "../base/log.ts";
import { ProxyError } from "../http/failures.ts";
import { errorReply } from "../http/message.ts";
import { Connection, lastWords } from "./connection.ts";
import { openFrontDoor, type Protocol } from "./front_door.ts";
import type { Listen } from "./link.ts";

/** Serves HTTP/1.1 on bare sockets. `headMs` is how long a client may take over a request's head; by default, for ever. */
export function listenOnSockets(log: Log["warn"], headMs?: number): Listen {
  const warn = seldom(log);
  return (handler, options) => {
    const service = { handler, warn, headMs };
    const http1: Protocol = {
      serve: (socket) => new Connection(socket, service),
      overloaded: (why) => lastWords(errorReply(new ProxyError("overloaded", why))),
    };
    return openFrontDoor(http1, options, warn);
  };
}
