import { Buffer } from "node:buffer";

const HIGH_WATER_BYTES = 64 * 1024;

/** What holding a chunk costs however small it is, so that a body of one-byte chunks is bounded too. */
const LEAST_BYTES = 128;

export function weighChunk(chunk: Uint8Array): number {
  return Math.max(chunk.length, LEAST_BYTES);
}

interface Source {
  pause(): unknown;
  resume(): unknown;
}

/**
 * Turns a source that pushes into one that is pulled, under backpressure. Unlike a Node or web stream, it hands over
 * what arrived before a failure and only then throws, so a client sees exactly as much as the upstream sent.
 */
export class Channel<T> implements AsyncIterableIterator<T> {
  #items: [item: T, bytes: number][] = [];
  #bytes = 0;
  #end?: { error?: unknown };
  #waiting: (() => void)[] = [];
  readonly #source: Source;
  readonly #highWater: number;

  constructor(source: Source, highWater = HIGH_WATER_BYTES) {
    this.#source = source;
    this.#highWater = highWater;
  }

  /** The weight of what it holds. */
  get bytes(): number {
    return this.#bytes;
  }

  push(item: T, bytes: number): void {
    if (this.#end) return;
    this.#items.push([item, bytes]);
    this.#bytes += bytes;
    if (this.#bytes > this.#highWater) this.#source.pause();
    this.#wake();
  }

  /** Ends the channel after what it holds: cleanly, or with `error`. Later items are discarded. */
  close(error?: unknown): void {
    this.#end ??= { error };
    this.#wake();
  }

  async next(): Promise<IteratorResult<T>> {
    while (this.#items.length === 0) {
      if (this.#end?.error) throw this.#end.error;
      if (this.#end) return { done: true, value: undefined };
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
    const [value, bytes] = this.#items.shift()!;
    const wasFull = this.#bytes > this.#highWater;
    this.#bytes -= bytes;
    if (wasFull && this.#bytes <= this.#highWater) this.#source.resume();
    return { done: false, value };
  }

  /** All that it holds, as one. For a channel of bytes that has ended. */
  takeAll(this: Channel<Uint8Array>): Uint8Array {
    const items = this.#items.splice(0);
    return items.length === 1 ? items[0][0] : Buffer.concat(items.map(([chunk]) => chunk));
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #wake(): void {
    if (this.#waiting.length > 0) { for (const wake of this.#waiting.splice(0)) wake(); }
  }
}
