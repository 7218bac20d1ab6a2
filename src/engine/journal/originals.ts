import { LRUCache } from "lru-cache";
import type { Observer } from "./observer.ts";
import { type TrafficRecord, weigh } from "./record.ts";

const BUDGET_BYTES = 8 * 1024 * 1024;

/**
 * A shared journal is read back from the store, which holds no bodies and hears nothing of a WebSocket after its
 * handshake. This finds the record that knows more, if this instance served it.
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

/** A store keeps times to the microsecond. */
function keyOf({ connection, start }: TrafficRecord): string {
  return `${connection} ${Math.floor(start) * 1000 + Math.round(start % 1 * 1000)}`;
}
