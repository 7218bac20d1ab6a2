import type { Socket } from "node:net";
import type { Call } from "../call_info.ts";

/** What is known of a socket that this thread has opened. */
export interface Connection {
  socket: Socket;
  host: string;
  port: number;
  /** Why its calls cannot be swept, as a phrase for the user. */
  obstacle?: string;
  /** It leads to chaos-edge's own port, so it is where it should be. */
  isToProxy?: boolean;
  /** It is another chaos-edge's, to its upstream. */
  isIgnored?: boolean;
  /** It is a mock's stand-in for one. */
  isMock?: boolean;
  isRedirected?: boolean;
  /** The calls that will be sent as soon as it is open. */
  waiting: (() => Call)[];
}

// An HTTP/2 session shows only a stand-in for its socket, which passes properties on and is no key for a WeakMap.
const CONNECTION = Symbol("connection");

export function setConnection(socket: Socket, connection: Connection | undefined): void {
  Object.defineProperty(socket, CONNECTION, { value: connection, configurable: true });
}

/** TLS that was started on an open socket shares that socket's. */
export function connectionOf(socket: Socket | null | undefined): Connection | undefined {
  return socket ? Reflect.get(socket, CONNECTION) ?? connectionOf(Reflect.get(socket, "_parent")) : undefined;
}

/** Leaves a connection alone, now that it turns out to lead to a proxy. */
export function markAsProxied(connection: Connection | undefined): void {
  if (connection && !connection.isToProxy) connection.obstacle = "its client has a proxy of its own";
}
