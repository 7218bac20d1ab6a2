import { LRUCache } from "lru-cache";
import type { Observer } from "./observer.ts";
import { keyOf, type TrafficRecord, weigh } from "./record.ts";

const BUDGET_BYTES = 8 * 1024 * 1024;

/**
 * A shared journal is read back from the store, which holds no bodies and no running counts of a WebSocket's
 * messages. This finds the record that knows more, if this instance served it.
 */
export class Originals implements Observer {
  readonly #records = new LRUCache<string, TrafficRecord>({ maxSize: BUDGET_BYTES, sizeCalculation: weigh });

  onEnd(_: unknown, record: TrafficRecord): void {
    if (record.requestFlow || record.responseFlow || record.socket) this.#records.set(keyOf(record), record);
  }

  of(stored: TrafficRecord): TrafficRecord | undefined {
    const original = this.#records.get(keyOf(stored));
    return original && { ...original, id: stored.id };
  }
}
