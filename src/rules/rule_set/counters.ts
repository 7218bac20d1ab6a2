import type { LRUCache } from "lru-cache";
import { growingCache } from "../../base/cache.ts";
import { hash } from "../../base/hash.ts";
import type { Count, CountOptions, MaybePromise } from "../faults/fault.ts";

/** The counters of one version. `local` marks a count that a shared store could not confirm. */
export interface Counters {
  increment(name: string, options: CountOptions, now: number): MaybePromise<Count & { local?: boolean }>;
}

/** A count after `by` more requests, which starts again if its window has ended. */
export function advanced(before: Count | undefined, by: number, windowMs: number | undefined, now: number): Count {
  if (before && now < before.resetAt) return { count: before.count + by, resetAt: before.resetAt };
  return { count: by, resetAt: windowMs === undefined ? Number.MAX_SAFE_INTEGER : now + windowMs };
}

export class MemoryCounters implements Counters {
  readonly #single = new Map<string, Count>();
  readonly #keyed = new Map<string, LRUCache<number, Count>>();

  increment(name: string, { key, windowMs }: CountOptions, now: number): Count {
    if (key === undefined) return bump(this.#single, name, windowMs, now);
    if (!this.#keyed.has(name)) this.#keyed.set(name, growingCache());
    return bump(this.#keyed.get(name)!, hash(key), windowMs, now);
  }
}

interface Table<Key> {
  get(key: Key): Count | undefined;
  set(key: Key, count: Count): unknown;
}

function bump<Key>(table: Table<Key>, key: Key, windowMs: number | undefined, now: number): Count {
  const count = advanced(table.get(key), 1, windowMs, now);
  table.set(key, count);
  return count;
}
