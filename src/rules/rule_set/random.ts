import type { LRUCache } from "lru-cache";
import { growingCache } from "../../base/cache.ts";
import { hash } from "../../base/hash.ts";
import { hashAddress } from "../calls/identity.ts";

/**
 * The draws of one version. Each depends on the seed and on its own request alone, never on the order in which
 * different requests arrived, so a run replays even when that order changes.
 */
export class SeededRandom {
  readonly #seed: number;
  #seen?: LRUCache<number, number>;

  constructor(seed: string | number) {
    this.#seed = hash(String(seed));
  }

  /** Counts a request, and gives the number that all of its draws derive from. */
  forRequest(method: string, url: string, addressee = { scope: "" }): number {
    const request = hashAddress({ method, addressee, url }, this.#seed);
    const seen = this.#seen ??= growingCache();
    const times = (seen.get(request) ?? 0) + 1;
    seen.set(request, times);
    return hash(String(times), request);
  }
}

/** The `index`-th draw, from 0 up to 1, for one purpose of one request. */
export function draw(request: number, purpose: string, index: number): number {
  return hash(String(index), hash(purpose, request)) / 2 ** 53;
}
