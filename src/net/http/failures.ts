import { reason } from "../../base/reason.ts";
import { MAX_HEAD_BYTES } from "../../base/runtime/http_parser.ts";

/** Thrown by a fault, from its step or from a body it streams, to break the client's connection or stream there. */
export class Cut extends Error {
  readonly mode: "close" | "reset";
  /** Bytes written to the bare socket before it closes. On HTTP/2 they make the reset a protocol error. */
  readonly lastBytes?: Uint8Array;
  /** What is broken on HTTP/2. On HTTP/1.1 it is always the connection. */
  readonly scope: "stream" | "connection";

  constructor(mode: Cut["mode"] = "close", lastBytes?: Uint8Array, scope: Cut["scope"] = "stream") {
    super("the connection was cut by a fault");
    this.mode = mode;
    this.lastBytes = lastBytes;
    this.scope = scope;
  }
}

/** An upstream's connection has ended too soon, and its client's is to end in the same way. */
export class BrokenOff extends Error {
  readonly cut: Cut;

  /** `lastBytes` are what had come of a response's head. */
  constructor(cause: unknown, mode: Cut["mode"], lastBytes?: Uint8Array) {
    super(reason(cause));
    this.cut = new Cut(mode, lastBytes, "connection");
  }
}

/** The other end of an HTTP/2 stream has reset it, with one of the codes of RFC 9113, 7. */
export class StreamReset extends Error {
  readonly code: number;

  constructor(code: number) {
    super(`it reset the stream, with error code ${code}`);
    this.code = code;
  }
}

/** The proxy itself has given an answer up, which its client might have taken. */
export class TurnedDown extends Error {
  static forSize(part: "head" | "trailers"): TurnedDown {
    const what = part === "head" ? "head is" : "trailers are";
    return new TurnedDown(`its ${what} over ${MAX_HEAD_BYTES / 1024} KiB, which is this proxy's limit`);
  }
}

/** Ends every wait of an exchange whose client has gone. */
export class ClientLeft extends Error {
  constructor() {
    super("the client left");
  }
}

export const PROXY_ERRORS = {
  "bad-target": {
    status: 400,
    cause: "The path climbs out of the target's base path or is too costly to match, or a proxy request names no host",
  },
  "unknown-lane": { status: 400, cause: "The lane does not exist, or has expired" },
  "not-intercepted": { status: 403, cause: "The proxy listens beyond loopback, and does not intercept this host" },
  "production-key": { status: 403, cause: "The request carries a production key to a host that `--live` names" },
  "no-service": { status: 404, cause: "The config has no `target`, and the request is for none of its services" },
  "script-error": { status: 500, cause: "A script or a custom fault threw" },
  "upstream-unreachable": {
    status: 502,
    cause: "The connection, its TLS or its tunnel failed, or no valid response came",
  },
  "no-stub": { status: 502, cause: "No stub answers the request, and it has no target to go to" },
  "not-recorded": { status: 502, cause: "The recording does not answer the request, and it has no target to go to" },
  overloaded: { status: 503, cause: "The process is near its limit of open files" },
  "upstream-timeout": { status: 504, cause: "No response head came within `upstream.timeoutMs`" },
  loop: { status: 508, cause: "The upstream's name leads to the proxy itself" },
} as const;

/** An error of the proxy's own. The client gets its message, with the code in `x-chaos-error`. */
export class ProxyError extends Error {
  readonly code: keyof typeof PROXY_ERRORS;
  readonly status: number;

  constructor(code: keyof typeof PROXY_ERRORS, message: string) {
    super(message);
    this.code = code;
    this.status = PROXY_ERRORS[code].status;
  }
}
