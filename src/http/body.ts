import { Buffer } from "node:buffer";
import type { Writable } from "node:stream";
import type { HeaderList } from "./header_list.ts";
import type { Body } from "./message.ts";

/** The most that any fault holds of one body, before or after decompression. */
export const BUFFER_LIMIT = 16 * 1024 * 1024;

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
 * Reads a message's body into memory and leaves it there. If the body is too large or breaks off, this gives the reason
 * instead, and the message is left to play out as it would have: the same bytes, then the rest or the same failure.
 */
export async function buffer(message: Message, limit = BUFFER_LIMIT): Promise<Uint8Array | string> {
  const tooLarge = `the body is over ${limit / 1024 / 1024} MiB`;
  const { body } = message;
  if ((knownLength(message) ?? 0) > limit) return tooLarge;
  if (body === null || body instanceof Uint8Array) return body ?? new Uint8Array();
  const rest = body[Symbol.asyncIterator]();
  const read = new Collector();
  try {
    while (read.size <= limit) {
      const { done, value } = await rest.next();
      if (done) return message.body = read.take();
      read.add(value);
    }
    message.body = replay(read, rest);
    return tooLarge;
  } catch (error) {
    message.body = replay(read, { next: () => Promise.reject(error) });
    return "the body broke off";
  }
}

async function* replay(read: Collector, rest: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  if (read.size > 0) yield read.take();
  yield* { [Symbol.asyncIterator]: () => rest };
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
