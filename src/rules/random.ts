import { LRUCache } from "lru-cache";

/** How many different requests are remembered, for draws and for counts by URL or client. */
const REMEMBERED = 100_000;

/** A 53-bit hash of text: two multiplicative lanes, each finished with MurmurHash3's mixer. Not cryptographic. */
export function hash(text: string, seed = 0): number {
  let [low, high] = [seed ^ 0x9e3779b9, seed / 2 ** 32 ^ 0x7f4a7c15];
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    low = Math.imul(low << 5 ^ low >>> 27 ^ unit, 0x2c1b3c6d);
    high = Math.imul(high << 13 ^ high >>> 19 ^ unit, 0x297a2d39);
  }
  low = mix(low + mix(high));
  return (mix(high + low) >>> 11) * 2 ** 32 + (low >>> 0);
}

function mix(value: number): number {
  value = Math.imul(value ^ value >>> 16, 0x85ebca6b);
  value = Math.imul(value ^ value >>> 13, 0xc2b2ae35);
  return value ^ value >>> 16;
}

/** An LRU cache that grows with use; one with `max` would take all its memory at once, in every lane. */
export function remembering<Key extends string | number, Value extends object | number>(): LRUCache<Key, Value> {
  return new LRUCache({ maxSize: REMEMBERED, sizeCalculation: () => 1 });
}

/**
 * The draws of one version. Each depends on the seed and on its own request alone, never on the order in which
 * different requests arrived, so a run replays even when that order changes.
 */
export class Dice {
  readonly #seed: number;
  #seen?: LRUCache<number, number>;

  constructor(seed: string | number) {
    this.#seed = hash(String(seed));
  }

  /** Counts a request, and gives the number that all of its draws derive from. */
  forRequest(method: string, url: string): number {
    const request = hash(url, hash(method, this.#seed));
    const seen = this.#seen ??= remembering();
    const times = (seen.get(request) ?? 0) + 1;
    seen.set(request, times);
    return hash(String(times), request);
  }
}

/** The `index`-th draw, from 0 up to 1, for one purpose of one request. */
export function draw(request: number, purpose: string, index: number): number {
  return hash(String(index), hash(purpose, request)) / 2 ** 53;
}
