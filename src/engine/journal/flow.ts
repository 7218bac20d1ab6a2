import { Buffer } from "node:buffer";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { isDisposable, markDisposable } from "../../net/http/disposable.ts";
import type { Counter } from "../../net/http/message_counters.ts";
import type { BodyRing } from "./body_ring.ts";

/** A body that trickles in among others is kept in so many pieces at most. */
const MAX_PIECES = 1000;

/** What has passed one way in an exchange: how much, and the start of it if bodies are captured. */
export class Flow {
  bytes = 0;
  /** How many of those were captured. */
  kept = 0;
  /** Of a stream's events or a WebSocket's messages. */
  counter: Counter | undefined;
  #ring: BodyRing;
  #limit: number;
  /** Where the first piece lies in the ring, and how long it is. Most bodies have no other. */
  #start = 0;
  #length = 0;
  #later: [start: number, length: number][] | undefined;

  constructor(ring: BodyRing, limit: number) {
    this.#ring = ring;
    this.#limit = limit;
    keepShape(this);
  }

  /** Roughly the memory that it takes outside the ring. */
  get weight(): number {
    return 100 + 80 * (this.#later?.length ?? 0);
  }

  /** How many of its captured bytes can still be read. */
  get held(): number {
    return this.#ring.holds(this.#start) ? this.kept : 0;
  }

  add(chunk: Uint8Array): void {
    this.bytes += chunk.length;
    this.counter?.add(chunk);
    const room = this.#limit - this.kept;
    if (room > 0 && chunk.length > 0) this.#keep(chunk.length > room ? chunk.subarray(0, room) : chunk);
  }

  /** The same body, which is counted as it is read. */
  watching(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    const source = body[Symbol.asyncIterator]();
    const seen = (result: IteratorResult<Uint8Array>): IteratorResult<Uint8Array> => {
      if (!result.done) this.add(result.value);
      return result;
    };
    const iterator = { next: () => source.next().then(seen), return: source.return?.bind(source) };
    const watched = { [Symbol.asyncIterator]: () => iterator };
    // What is kept of a chunk is a copy.
    return isDisposable(body) ? markDisposable(watched) : watched;
  }

  /** A copy of what was captured; nothing once newer bodies have taken its place. */
  read(): Uint8Array | undefined {
    if (this.kept === 0) return new Uint8Array();
    if (!this.#ring.holds(this.#start)) return undefined;
    const pieces = [[this.#start, this.#length], ...this.#later ?? []];
    return Buffer.concat(pieces.flatMap(([start, length]) => this.#ring.read(start, length)));
  }

  /** Has what was captured last as long as another ring's bodies do. */
  moveTo(ring: BodyRing): void {
    const bytes = this.kept > 0 && this.read();
    if (!bytes) return;
    [this.#ring, this.kept, this.#length, this.#later] = [ring, 0, 0, undefined];
    this.#keep(bytes);
  }

  #keep(bytes: Uint8Array): void {
    const at = this.#ring.written;
    const last = this.#later?.at(-1);
    this.#ring.write(bytes);
    if (this.kept === 0) this.#start = at;
    this.kept += bytes.length;
    if (at === this.#start + this.#length) this.#length += bytes.length;
    else if (last && at === last[0] + last[1]) last[1] += bytes.length;
    else if ((this.#later ??= []).push([at, bytes.length]) === MAX_PIECES) this.#limit = this.kept;
  }
}
