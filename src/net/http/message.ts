import type { Tunnel } from "./tunnel.ts";
import type { Target } from "./target.ts";
import { HeaderList } from "./header_list.ts";
import type { Cut, ProxyError } from "./failures.ts";
import type { Wire } from "./wire.ts";
import type { Origin } from "../../base/origin.ts";

/** Bytes that arrived whole, a stream that can be read once (a `ReadableStream` is one), or nothing. */
export type Body = Uint8Array | AsyncIterable<Uint8Array> | null;

/** Who a request is for, wherever a rule may send it. */
export interface Addressee {
  /** `null` for the config's `target`, and for a server that was discovered. */
  readonly service: string | null;
  /** The host that the client asked for, if that is intercepted, and otherwise the target. */
  readonly site: Target;
  readonly isIntercepted: boolean;
  /** Tells its URLs from another addressee's, and stays the same from run to run. Empty for the config's `target`. */
  readonly scope: string;
}

/** A request on its way to the upstream. Unlike `Request`, it holds any target, any headers, and a body on GET. */
export interface ProxiedRequest {
  readonly method: string;
  readonly scheme: string;
  /** The host and port that the client asked for; empty if it named none. */
  readonly authority: string;
  readonly addressee: Addressee;
  /** Path and query, exactly as the client wrote them. */
  readonly url: string;
  /** Each query parameter's values, decoded. */
  readonly query: ReadonlyMap<string, readonly string[]>;
  readonly headers: HeaderList;
  body: Body;
  readonly ip: string;
  /** Whether this is a WebSocket handshake. */
  readonly websocket: boolean;
  /** Known only under `run` and `sweep`. */
  readonly origin?: Origin;
}

/** A response on its way to the client. Unlike `Response`, it holds any status and keeps its headers as they came. */
export interface Reply {
  status: number;
  statusText?: string;
  readonly headers: HeaderList;
  body: Body;
  /** Who answered: `proxy` marks an error of the proxy's own, whose body no fault may touch. */
  readonly source: "upstream" | "fault" | "proxy";
  /** Names and values, known once the body has been read. */
  trailers?: () => readonly string[];
  /** The upstream's end of an accepted upgrade. */
  tunnel?: Tunnel;
  /** The code with which the upstream reset its stream. An HTTP/2 client gets the same, in place of this reply. */
  reset?: number;
  /** How the upstream's connection ended, for a client that gets the same in place of this reply. */
  cut?: Cut;
  /** The bytes that it came as, which are sent in its place. Whoever changes the reply must take them away. */
  wire?: Wire;
}

/** A client's connection, for what has to last as long as that does. */
export interface ClientConnection {
  /** Runs at once if it has already closed. */
  onClose(release: () => void): void;
}

/** As a link and the journal name the protocol. */
export const HTTP2 = "HTTP/2";

const encoder = new TextEncoder();

/** Whether a reply's body goes to the client. */
export function sendsBody(method: string, status: number): boolean {
  return method !== "HEAD" && statusAllowsBody(status);
}

export function statusAllowsBody(status: number): boolean {
  return status >= 200 && status !== 204 && status !== 205 && status !== 304;
}

/** Builds a fault's answer. Text goes out as `text/plain` and anything else as JSON, unless `headers` name a type. */
export function answer(status: number, body: unknown = "", headers: Record<string, string | string[]> = {}): Reply {
  const list = HeaderList.from(Object.entries(headers));
  if (!statusAllowsBody(status)) return { status, headers: list, body: null, source: "fault" };
  const [type, bytes] = body instanceof Uint8Array
    ? ["application/octet-stream", body]
    : typeof body === "string"
    ? ["text/plain; charset=utf-8", encoder.encode(body)]
    : ["application/json; charset=utf-8", encoder.encode(JSON.stringify(body))];
  if (!list.has("content-type")) list.append("content-type", type);
  list.set("content-length", String(bytes.length));
  return { status, headers: list, body: bytes, source: "fault" };
}

export function errorReply(error: ProxyError): Reply {
  const headers = { "x-chaos-error": error.code, "x-content-type-options": "nosniff" };
  return { ...answer(error.status, `chaos-edge: ${error.message}\n`, headers), source: "proxy" };
}
