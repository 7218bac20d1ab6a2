import { sha256 } from "../../base/hash.ts";
import type { BodyWatcher } from "../../rules/calls/body_watcher.ts";
import type { Flow } from "../journal/flow.ts";

export const EMPTY_BODY_HASH: string = sha256("");

/** A request's body, shown to a watcher as it passes so that a retry can be told from another call. */
export class RequestBody implements AsyncIterableIterator<Uint8Array> {
  readonly seen: BodyWatcher;
  readonly #flow: Flow;
  readonly #source: AsyncIterator<Uint8Array>;
  #invite?: () => void;
  #abandoned = false;

  /** `invite` is called before the first read. */
  constructor(source: AsyncIterable<Uint8Array>, seen: BodyWatcher, flow: Flow, invite: () => void) {
    this.#flow = flow;
    this.seen = seen;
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

  /** Reads on for the watcher alone, up to `limit` bytes in all. */
  async discard(limit: number): Promise<void> {
    this.#abandoned = true;
    while (this.seen.hash === null && this.seen.size <= limit) await this.#read();
  }

  async #read(): Promise<IteratorResult<Uint8Array>> {
    this.#invite?.();
    this.#invite = undefined;
    const result = await this.#source.next();
    if (result.done) this.seen.end();
    else {
      this.seen.add(result.value);
      this.#flow.add(result.value);
    }
    return result;
  }
}
