import { LRUCache } from "lru-cache";

/** An LRU cache that grows with use; one with `max` would take all its memory at once, in every lane. */
export function growingCache<Key extends string | number, Value extends object | number>(
  maxSize = 100_000,
): LRUCache<Key, Value> {
  return new LRUCache({ maxSize, sizeCalculation: () => 1 });
}
