import { type Log, seldom } from "../base/log.ts";
import { ProxyError } from "../http/failures.ts";
import { errorReply } from "../http/message.ts";
import { Arrival } from "./arrival.ts";
import { lastWords } from "./connection.ts";
import { openFrontDoor, type Protocol } from "./front_door.ts";
import type { Listen } from "./link.ts";

/** Serves HTTP on bare sockets. `headMs` is how long a client may take over a request's head; by default, for ever. */
export function listenOnSockets(log: Log["warn"], headMs?: number): Listen {
  const warn = seldom(log);
  return (handler, options) => {
    const port = { handler, warn, headMs };
    const http: Protocol = {
      serve: (socket) => new Arrival(socket, port),
      overloaded: (why) => lastWords(errorReply(new ProxyError("overloaded", why))),
    };
    return openFrontDoor(http, options, warn);
  };
}
