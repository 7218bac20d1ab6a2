import { type Counters, MemoryCounters } from "../rules/counters.ts";
import { DEFAULT_LANE, type Head, sameVersion } from "./snapshot.ts";
import { HISTORY_LENGTH, MAX_LANES, type Store, type Stored, type Traffic } from "./store.ts";

/** The store of an instance that stands alone. */
export class MemoryStore implements Store {
  readonly kind = "memory";
  readonly leaseMs = 0;
  readonly traffic: Traffic = {
    record: ({ log }, record) => log.add(record),
    pull: () => Promise.resolve(),
    clear: ({ log }) => Promise.resolve(log.clear()),
    counts: ({ tallies }) => Promise.resolve(tallies.counts),
  };
  #heads = new Map<string, Head>();
  readonly #histories = new Map<string, Stored[]>();

  heads(): Promise<ReadonlyMap<string, Head>> {
    return Promise.resolve(this.#heads);
  }

  text(head: Head): Promise<string> {
    return Promise.resolve(
      this.#histories.get(head.epoch)?.find((stored) => sameVersion(stored.head, head))?.text ?? "",
    );
  }

  commit(lane: string, previous: Head | undefined, next: Stored | undefined): ReturnType<Store["commit"]> {
    if (!sameVersion(this.#heads.get(lane), previous)) return Promise.resolve("conflict");
    if (!previous && lane !== DEFAULT_LANE && this.#heads.size > MAX_LANES) return Promise.resolve("full");
    this.#heads = new Map(this.#heads);
    if (previous && previous.epoch !== next?.head.epoch) this.#histories.delete(previous.epoch);
    if (next) {
      const { epoch } = next.head;
      this.#heads.set(lane, next.head);
      this.#histories.set(epoch, [...this.#histories.get(epoch) ?? [], next].slice(-HISTORY_LENGTH));
    } else this.#heads.delete(lane);
    return Promise.resolve("done");
  }

  history({ epoch }: Head): Promise<Stored[]> {
    return Promise.resolve(this.#histories.get(epoch) ?? []);
  }

  counters(): Counters {
    return new MemoryCounters();
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}
