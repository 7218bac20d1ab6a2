// @ts-types="./http_common.d.ts"
import { HTTPParser, methods } from "node:_http_common";

/** The largest request or response head. Node's 16 KiB is less than some real cookies and tokens. */
export const MAX_HEAD_BYTES = 128 * 1024;

/** A request's head has the method and target, and a response's the status and reason. */
export interface Head {
  readonly method: string;
  readonly target: string;
  readonly status: number;
  readonly reason: string;
  /** Names and values, alternating, as Latin-1. */
  readonly headers: string[];
  /** Older than HTTP/1.1, and so without chunks or interim responses. */
  readonly isOld: boolean;
  readonly keepAlive: boolean;
  /** Whether what follows the message may be another protocol. The parser stops there, until it is fed again. */
  readonly upgrade: boolean;
}

/** These are called from inside `feed` and `finish`, and so must call neither. */
export interface ParserEvents {
  onBegin?(): void;
  /** Gives `true` for a response that has no body, whatever its headers say. */
  onHead(head: Head): boolean | void;
  /** A copy, so the bytes that were fed may be overwritten. */
  onBody(chunk: Uint8Array): void;
  onEnd(trailers: readonly string[]): void;
}

export interface ParseError extends Error {
  code: string;
  reason?: string;
}

/** Node insists on an object for its async hooks. Given one, Deno enters a scope for every read, at a cost. */
const RESOURCE = "Deno" in globalThis ? undefined : {};

/** The colon, the space and the line's end, which llhttp leaves out of its own count. */
const LINE_BYTES = 4;

const NONE: readonly string[] = [];

/**
 * The runtime's own llhttp, in its strict mode, as `node:http` uses it. That is not a documented API, so no other module
 * touches it; `http-parser-js` has the same interface.
 */
export class Parser {
  #native: HTTPParser | undefined = new HTTPParser();
  /** A long head comes in instalments, and so do trailers. */
  #fields: string[] | undefined;
  #target = "";
  /** Once it is set, nothing more is told. */
  #overflow?: ParseError;

  constructor(reads: "requests" | "responses", events: ParserEvents) {
    const native = this.#native!;
    native.initialize(reads === "requests" ? HTTPParser.REQUEST : HTTPParser.RESPONSE, RESOURCE, MAX_HEAD_BYTES, 0);
    if (events.onBegin) native[HTTPParser.kOnMessageBegin] = () => void (this.#overflow || events.onBegin!());
    native[HTTPParser.kOnHeaders] = (fields: string[], target: string) => {
      (this.#fields ??= []).push(...fields);
      this.#target += target;
    };
    native[HTTPParser.kOnHeadersComplete] = (
      major: number,
      minor: number,
      fields: string[] | undefined,
      method: number | undefined,
      target: string | undefined,
      status: number,
      reason: string,
      upgrade: boolean,
      keepAlive: boolean,
    ) => {
      const head = {
        method: reads === "requests" ? methods[method!] : "",
        target: target || this.#target,
        status,
        reason,
        headers: fields ?? this.#fields ?? [],
        isOld: major === 0 || major === 1 && minor === 0,
        keepAlive,
        upgrade,
      };
      this.#fields = undefined;
      return this.#fits(head.headers, head.target) && events.onHead(head) ? 1 : 0;
    };
    native[HTTPParser.kOnBody] = (chunk: Uint8Array) => void (this.#overflow || events.onBody(chunk));
    native[HTTPParser.kOnMessageComplete] = () => {
      const trailers = this.#fields ?? NONE;
      this.#fields = undefined;
      this.#target = "";
      if (this.#fits(trailers, "")) events.onEnd(trailers);
    };
  }

  /** Gives how many bytes it took, which is all but those after an upgrade. After an error it takes no more. */
  feed(bytes: Uint8Array): number | ParseError {
    const taken = this.#overflow ?? this.#native?.execute(bytes) ?? bytes.length;
    return this.#overflow ?? taken;
  }

  /** Says that the input has ended, which completes a body that runs until then. */
  finish(): void {
    this.#native?.finish();
  }

  /** Frees it. Like `feed`, this is not for an event to call. */
  close(): void {
    this.#native?.close();
    this.#native = undefined;
  }

  #fits(fields: readonly string[], target: string): boolean {
    let bytes = target.length + fields.length / 2 * LINE_BYTES;
    for (let i = 0; i < fields.length; i++) bytes += fields[i].length;
    if (bytes > MAX_HEAD_BYTES) {
      this.#overflow ??= Object.assign(new Error("overflow"), { code: "HPE_HEADER_OVERFLOW" });
    }
    return !this.#overflow;
  }
}
