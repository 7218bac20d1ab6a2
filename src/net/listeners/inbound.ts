import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";
import type { Log } from "../../base/log.ts";
import { plainAddress } from "../http/loopback.ts";
import type { Connect, Handler, Redirect, Sockets } from "./link.ts";

/** A client's socket, and what the requests on it cannot tell about it. */
export interface Inbound extends Sockets {
  readonly scheme: "http" | "https";
  readonly connect?: Connect;
  readonly redirect?: Redirect;
  /** Takes the socket over after a `CONNECT`. Absent inside a tunnel. */
  onConnect?(socket: Socket, connect: Connect): void;
}

export function clientIp({ tcp }: Inbound): string {
  return plainAddress(tcp.remoteAddress);
}

/** Random, so that instances which share a journal do not give out the same. */
export function connectionId(): number {
  return Math.ceil(Math.random() * 2 ** 30);
}

/** Gives a tunnel to the host of a `CONNECT`, or none to intercept it. Both it and the tunnel fail with a `ProxyError`. */
export type Gateway = (authority: string) => {
  hostname: string;
  tunnel: { socket: Socket; opened: Promise<unknown> } | undefined;
};

/** The certificate for a host that a client named, in a tunnel or its hello; with none, for the address it connected to. */
export type ContextFor = (hostname: string | undefined, localAddress: string) => Promise<SecureContext>;

/** Hears whether TLS clients get as far as a request. `hostname` is the one that the client named, if it did. */
export interface HandshakeWatcher {
  trusted(hostname: string | undefined): void;
  /** With no error, it just hung up. */
  failed(hostname: string | undefined, error?: Error): void;
}

/** What the connections of one port share. */
export interface Port {
  readonly handler: Handler;
  readonly gateway: Gateway;
  /** On a port that stands for a server: called for each connection. */
  redirect?(tcp: Socket): Redirect;
  readonly contextFor: ContextFor;
  readonly handshakes: HandshakeWatcher;
  readonly warn: Log["warn"];
  /** Tells of a client that is not set up to talk to the proxy. */
  readonly notice: Log["warn"];
  /** How long a client may take over a request's head; by default, for ever. */
  readonly headMs: number | undefined;
}

/** A connection, as its port needs it to shut down. */
export interface Served {
  readonly isIdle: boolean;
  destroy(): void;
}
