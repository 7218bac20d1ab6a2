import type { Socket } from "node:net";
import { Cut } from "../http/failures.ts";
import type { HeaderList } from "../http/header_list.ts";
import type { ClientConnection, Reply } from "../http/message.ts";
import { authorityIn } from "../http/request_target.ts";
import type { ClientHello } from "./client_hello.ts";

/** How an exchange ended: in full, by the client's leaving, by a fault's cut, or by the upstream's breaking off. */
export type Ending = "complete" | "left" | "cut" | "broken";

/** The ending of an exchange whose body threw this. */
export function endingBy(error: unknown): Ending {
  return error instanceof Cut ? "cut" : "broken";
}

/** For a link that knows of no connection, so that nothing counts on one. */
export const NO_CONNECTION: ClientConnection = { onClose: (release) => release() };

export interface Watcher {
  /** The connection is switching protocols. Its exchange ends when the socket does. */
  upgraded(): void;
  /** Called no later than the client can see the end. Only the first call counts. */
  end(ending: Ending): void;
}

/** The `CONNECT` by which a client came, to reach a host that is intercepted. */
export interface Connect {
  /** A host and a port. */
  readonly authority: string;
  /** Its `Proxy-Authorization`. */
  readonly credentials: string | undefined;
}

export interface Sockets {
  /** Carries HTTP in the clear. It stays open when its client stops sending. */
  readonly socket: Socket;
  /** The same, or the one beneath TLS. Only this one can be reset. */
  readonly tcp: Socket;
}

/** What a connection stands for, if a probe has sent it to the proxy in place of a server. */
export interface Redirect {
  /** That server's host and port. */
  readonly authority: string;
  /** Is given the client's socket, and again once that has TLS. */
  opened?(client: Sockets): void;
  /** Gives the protocols that the server agrees to; nothing if it is not known to speak TLS. */
  secure?(hello: ClientHello): Promise<string[] | undefined>;
  /** Joins the client to the server, from these bytes on, which the proxy cannot read. */
  passThrough?(client: Socket, first: Uint8Array): void;
}

/** One request's tie to its client: what a `Request` cannot tell about it, and a `Response` cannot do to it. */
export interface Link {
  readonly method: string;
  /** The request target, as raw as the listener can give it. */
  readonly target: string;
  readonly headers: HeaderList;
  /** The protocols that the client offers to switch to, if the listener can carry them. */
  readonly upgrade: string | undefined;
  readonly websocket: boolean;
  readonly ip: string;
  /** The same for the requests of one connection; 0 where that cannot be told. */
  readonly connection: number;
  readonly client: ClientConnection;
  readonly scheme: string;
  /** Such as `HTTP/1.1`; `null` where that cannot be told. */
  readonly protocol: string | null;
  readonly connect: Connect | undefined;
  /** Only where it came on a socket. */
  readonly inbound?: Sockets & { readonly redirect?: Redirect };
  /** For a request that a person had the proxy send, and that no client did. */
  readonly byHand?: true;

  /** It can be read once. */
  takeBody(): AsyncIterable<Uint8Array> | null;
  trailers(): readonly string[];
  watch(watcher: Watcher): void;
  inform(status: number, headers: readonly string[]): void;
  send(reply: Reply): Response;
  /** Ends the connection, or the stream, in place of a reply. */
  cut(cut: Cut): Response;
  /** Has the client leave this connection once what it has asked is answered, where the listener can. */
  goAway?(): void;
}

/** What a listener hands the app beside the `Request`. */
export interface Bindings {
  link: Link;
}

export type Handler = (request: Request, bindings: Bindings) => Response | Promise<Response>;

export interface ListenOptions {
  host: string;
  port: number;
  reusePort?: boolean;
}

/** How long a listener that has run out of file descriptors waits before it listens again. */
export const REOPEN_MS = 100;

export interface Listener {
  readonly port: number;
  /** Stops accepting, lets requests finish for up to `graceMs`, and closes what is left. */
  close(graceMs: number): Promise<void>;
}

export type Listen = (handler: Handler, options: ListenOptions) => Promise<Listener>;

/** The host and port that the client asked for. An absolute target's go before `Host` (RFC 9112, 3.2.2). */
export function authorityOf({ target, headers }: Link): string | undefined {
  return authorityIn(target) ?? headers.get("host");
}

/** The scheme and host by which the client addressed the proxy, also through a TLS terminator. */
export function frontOrigin({ headers, scheme }: Link): string {
  return `${headers.get("x-forwarded-proto") === "https" ? "https" : scheme}://${headers.get("host") ?? "localhost"}`;
}

/** Tells a client that is waiting for leave to send its body to go ahead (RFC 9110, 10.1.1). */
export function inviteBody(link: Link): void {
  if (expectsContinue(link.headers)) link.inform(100, []);
}

export function expectsContinue(headers: HeaderList): boolean {
  return headers.get("expect")?.toLowerCase() === "100-continue";
}
