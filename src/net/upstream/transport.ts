import type { TurnedDown } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import type { Body, ClientConnection, Reply } from "../http/message.ts";
import type { OwnAddresses } from "../http/own_addresses.ts";
import type { Target } from "../http/target.ts";
import type { TlsFiles } from "../tls/client_context.ts";
import type { HttpProxy } from "./http_proxy.ts";

/** The request exactly as the upstream is to get it. */
export interface UpstreamRequest {
  readonly target: Target;
  readonly method: string;
  readonly url: string;
  /** Names and values, with `Host` and with nothing hop-by-hop, unless it goes verbatim. */
  readonly headers: string[];
  /** The client's version of HTTP, if the request goes as the client wrote it, and is never sent a second time. */
  readonly verbatim?: string;
  readonly body: Body;
  /** The protocols that the client offers to switch to. */
  readonly upgrade: string | undefined;
  readonly websocket: boolean;
  /** Whether the client said `TE: trailers`. */
  readonly wantsTrailers: boolean;
  /** Whether it must go on HTTP/2, or is to if the upstream speaks that. */
  readonly http2: "required" | "preferred" | undefined;
  readonly insecure: boolean;
  readonly files?: TlsFiles;
  readonly proxy?: HttpProxy;
  /** The proxy's own, to which no name may lead it. */
  readonly addresses: OwnAddresses;
  readonly client: ClientConnection;
}

/** Whether its credentials are of a kind that holds for every later request on the same connection (RFC 4559, 6). */
export function signsInConnection({ headers }: UpstreamRequest): boolean {
  const credentials = new HeaderList(headers).get("authorization");
  return credentials !== undefined && /(^|,\s*)(ntlm|negotiate|kerberos)\b/i.test(credentials);
}

/** The exchange that a call belongs to. */
export interface Caller {
  /** A transport sets this once the upstream may have seen the request. */
  reachedUpstream: boolean;
  /** Whether the client got the upstream's whole answer, so that an upload which is still under way goes on. */
  readonly readsOn?: boolean;
  /** Runs when nobody needs the call any more, however far it got; at once, if that is already so. */
  onEnd(release: () => void): void;
  /** Passes on an interim response, such as 103. */
  inform(status: number, headers: readonly string[]): void;
  /** Says that the upstream will take no more of the request's body. */
  discardBody(): void;
  /** Hears why the proxy gave the answer up, which a client that has its head cannot be told. */
  turnedDown?(error: TurnedDown): void;
  /** The request's trailers, once its body has been read. */
  trailers(): readonly string[];
}

/** Carries calls to upstreams. A failure before the response head rejects; a later one is thrown by the body. */
export interface Transport {
  send(call: UpstreamRequest, caller: Caller): Promise<Reply>;
  close(): void;
}
