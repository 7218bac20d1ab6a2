import { createHash } from "node:crypto";
import { sha256 } from "../base/hash.ts";

export const EMPTY_BODY_HASH: string = sha256("");

/** A request's body, hashed as it passes so that the verdict can tell a retry from another call. */
export class RequestBody implements AsyncIterableIterator<Uint8Array> {
  /** Known once the body has been read to its end. */
  hash: string | null = null;
  readonly #source: AsyncIterator<Uint8Array>;
  readonly #hasher = createHash("sha256");
  #invite?: () => void;
  #bytes = 0;
  #abandoned = false;

  /** `invite` is called before the first read. */
  constructor(source: AsyncIterable<Uint8Array>, invite: () => void) {
    this.#invite = invite;
    this.#source = source[Symbol.asyncIterator]();
  }

  next(): Promise<IteratorResult<Uint8Array>> {
    // A reader that went on would miss what `discard` took, and pass on a body with a hole in it.
    return this.#abandoned ? Promise.reject(new Error("the request has been answered")) : this.#read();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  /** Reads on for the hash alone, up to `limit` bytes in all. */
  async discard(limit: number): Promise<void> {
    this.#abandoned = true;
    while (this.hash === null && this.#bytes <= limit) await this.#read();
  }

  async #read(): Promise<IteratorResult<Uint8Array>> {
    this.#invite?.();
    this.#invite = undefined;
    const result = await this.#source.next();
    if (result.done) this.hash ??= this.#hasher.digest("hex");
    else {
      this.#hasher.update(result.value);
      this.#bytes += result.value.length;
    }
    return result;
  }
}
