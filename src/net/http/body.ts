import { Buffer } from "node:buffer";
import type { Writable } from "node:stream";
import { within } from "../../base/deadline.ts";
import { isGrpc, UNARY_MS } from "./grpc.ts";
import type { HeaderList } from "./header_list.ts";
import type { Body } from "./message.ts";

/** The most that any fault holds of one body, before or after decompression. */
export const BUFFER_LIMIT = 16 * 1024 * 1024;

const STREAMING = new Error("the body is still open");

type Read = Promise<IteratorResult<Uint8Array>>;

/** A request or a reply. */
export interface Message {
  readonly headers: HeaderList;
  body: Body;
}

export function chunks(body: Body): AsyncIterable<Uint8Array> | Iterable<Uint8Array> {
  return body === null ? [] : body instanceof Uint8Array ? [body] : body;
}

export async function discard(body: Body): Promise<void> {
  for await (const _ of chunks(body)) continue;
}

/** The body's length, where it is known without reading. */
export function knownLength({ headers, body }: Message): number | undefined {
  if (body === null) return 0;
  if (body instanceof Uint8Array) return body.length;
  const declared = headers.get("content-length");
  return declared === undefined ? undefined : Number(declared);
}

/**
 * Reads a message's body into memory and leaves it there. If the body is too large, breaks off, is a gRPC stream or
 * outlasts `patienceMs`, this gives the reason instead, and the message is left to play out as it would have: the same
 * bytes, then the rest or the same failure.
 */
export async function buffer(
  message: Message,
  limit = BUFFER_LIMIT,
  patienceMs?: number,
): Promise<Uint8Array | string> {
  const tooLarge = `the body is over ${limit / 1024 / 1024} MiB`;
  const { body } = message;
  if ((knownLength(message) ?? 0) > limit) return tooLarge;
  if (body === null || body instanceof Uint8Array) return body ?? new Uint8Array();
  const rest = body[Symbol.asyncIterator]();
  const read = new Collector();
  // The rest of a gRPC stream may be waiting for an answer to what has come so far.
  const waitMs = isGrpc(message.headers) ? UNARY_MS : patienceMs;
  const deadline = waitMs && performance.now() + waitMs;
  let next: Read | undefined;
  try {
    while (read.size <= limit) {
      next = rest.next();
      const { done, value } = await (deadline
        ? within(Math.max(0, deadline - performance.now()), next, () => STREAMING)
        : next);
      if (done) return message.body = read.take();
      read.add(value);
    }
    message.body = replay(read, rest.next.bind(rest));
    return tooLarge;
  } catch (error) {
    message.body = replay(read, rest.next.bind(rest), next);
    if (error !== STREAMING) return "the body broke off";
    return `the body is a ${isGrpc(message.headers) ? "gRPC " : ""}stream, still open after ${waitMs} ms`;
  }
}

async function* replay(read: Collector, next: () => Read, asked?: Read): AsyncGenerator<Uint8Array> {
  if (read.size > 0) yield read.take();
  for (let result = await (asked ?? next()); !result.done; result = await next()) yield result.value;
}

/** Resolves when a stream that refused more can take it, or has closed. */
export function drained(stream: Writable): Promise<void> {
  if (stream.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const done = (): void => {
      stream.off("drain", done).off("close", done);
      resolve();
    };
    stream.on("drain", done).on("close", done);
  });
}

/** Gathers chunks into one. Small ones are joined as they come, since each costs far more than its bytes. */
export class Collector {
  size = 0;
  readonly #joined: Uint8Array[] = [];
  readonly #recent: Uint8Array[] = [];

  add(chunk: Uint8Array): void {
    this.size += chunk.length;
    if (this.#recent.push(chunk) === 1024) this.#joined.push(Buffer.concat(this.#recent.splice(0)));
  }

  /** Gives all that was added, and starts again. */
  take(): Buffer {
    this.size = 0;
    return Buffer.concat([...this.#joined.splice(0), ...this.#recent.splice(0)]);
  }
}
