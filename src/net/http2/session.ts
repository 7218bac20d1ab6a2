import type * as Http2 from "node:http2";
import process from "node:process";
import { isDenoBefore } from "../../base/deno_version.ts";
import { MAX_HEAD_BYTES } from "../../base/runtime/http_parser.ts";

/** Why clients cannot be served on HTTP/2, if they cannot: older releases lack `performServerHandshake`. */
export const NO_HTTP2_SERVER: string | undefined = isDenoBefore("2.8.0")
  ? `Deno ${Deno.version.deno} cannot serve HTTP/2 or gRPC; upgrade to 2.8 or newer`
  : undefined;

/** RFC 9113, 7. */
export const NO_ERROR = 0;
export const PROTOCOL_ERROR = 1;
export const INTERNAL_ERROR = 2;
export const REFUSED_STREAM = 7;
export const CANCEL = 8;
export const ENHANCE_YOUR_CALM = 11;

/** The most that are open at once on one connection, at either end. */
export const MAX_STREAMS = 1000;

/** How much of one stream's body may be on its way, and so how much a reader that has stopped leaves in memory. */
const STREAM_WINDOW_BYTES = 256 * 1024;

/** Wide enough that only each stream's own window holds it back. */
export const CONNECTION_WINDOW_BYTES = 2 ** 30;

/** What a header counts for besides its name and value (RFC 9113, 6.5.2). */
const FIELD_OVERHEAD_BYTES = 32;

export const SESSION_OPTIONS = {
  settings: {
    enablePush: false,
    initialWindowSize: STREAM_WINDOW_BYTES,
    maxConcurrentStreams: MAX_STREAMS,
    maxHeaderListSize: MAX_HEAD_BYTES,
  },
  // The limits above bound the memory. The runtime's own, which are far lower, would refuse a slow reader's neighbours.
  maxSessionMemory: 4096,
  maxHeaderListPairs: MAX_HEAD_BYTES / FIELD_OVERHEAD_BYTES,
  maxSendHeaderBlockLength: 2 * MAX_HEAD_BYTES,
} satisfies Http2.SessionOptions;

/**
 * Towards an upstream, the runtime's limits on a head lie well beyond the proxy's. Its refusal would look like the
 * upstream's own reset.
 */
export const UPSTREAM_OPTIONS = {
  ...SESSION_OPTIONS,
  settings: { ...SESSION_OPTIONS.settings, maxHeaderListSize: 8 * MAX_HEAD_BYTES },
  maxHeaderListPairs: 8 * SESSION_OPTIONS.maxHeaderListPairs,
} satisfies Http2.SessionOptions;

/** Some runtimes hold a client to the limit only once it has acknowledged the settings. */
export function isHeadTooLarge(raw: readonly string[]): boolean {
  return raw.reduce((bytes, text) => bytes + text.length + FIELD_OVERHEAD_BYTES / 2, 0) > MAX_HEAD_BYTES;
}

export function isOpen(stream: Http2.Http2Stream): boolean {
  return !stream.closed && !stream.destroyed && !stream.aborted && !stream.rstCode;
}

/**
 * For every new stream. One that fails also closes, which tells all that there is to know. The runtimes hold on to a closed
 * one until a full collection, and its listeners would keep its whole exchange alive with it.
 */
export function adopt(stream: Http2.Http2Stream): void {
  stream.on("error", ignore).on("close", letGo);
}

function ignore(): void {}

function letGo(this: Http2.Http2Stream): void {
  this.removeAllListeners().on("error", ignore);
}

/** Loaded on first use, so that a proxy which sees only HTTP/1.1 does not pay for it. */
export function http2(): typeof Http2 {
  return process.getBuiltinModule("node:http2");
}
