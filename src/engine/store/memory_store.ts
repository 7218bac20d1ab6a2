import { wallClock } from "../../base/wall_clock.ts";
import { type Counters, MemoryCounters } from "../../rules/rule_set/counters.ts";
import { sameVersion, type VersionInfo } from "../snapshot.ts";
import { DEFAULT_LANE } from "../../base/default_lane.ts";
import {
  type Committed,
  HISTORY_LENGTH,
  isStillCurrent,
  MAX_LANES,
  type Store,
  type Stored,
  type Traffic,
} from "./store.ts";

/** The store of an instance that stands alone. */
export class MemoryStore implements Store {
  readonly kind = "memory";
  readonly leaseMs = 0;
  readonly traffic: Traffic = {
    record: ({ log }, record) => log.add(record),
    pull: () => Promise.resolve(),
    clear: ({ log }) => Promise.resolve(log.clear(wallClock())),
    counts: ({ tallies }) => Promise.resolve(tallies.counts),
  };
  #versions = new Map<string, VersionInfo>();
  readonly #histories = new Map<string, Stored[]>();

  versions(): Promise<ReadonlyMap<string, VersionInfo>> {
    return Promise.resolve(this.#versions);
  }

  text(info: VersionInfo): Promise<string> {
    return Promise.resolve(
      this.#histories.get(info.epoch)?.find((stored) => sameVersion(stored.info, info))?.text ?? "",
    );
  }

  commit(lane: string, previous: VersionInfo | undefined, next: Stored | undefined): Promise<Committed> {
    if (!isStillCurrent(this.#versions.get(lane), previous)) return Promise.resolve("conflict");
    if (!previous && lane !== DEFAULT_LANE && this.#versions.size > MAX_LANES) return Promise.resolve("full");
    this.#versions = new Map(this.#versions);
    if (previous && previous.epoch !== next?.info.epoch) this.#histories.delete(previous.epoch);
    if (next) {
      const { epoch, version } = next.info;
      const earlier = this.#histories.get(epoch)?.filter(({ info }) => info.version < version) ?? [];
      this.#versions.set(lane, next.info);
      this.#histories.set(epoch, [...earlier, next].slice(-HISTORY_LENGTH));
    } else this.#versions.delete(lane);
    return Promise.resolve("done");
  }

  history({ epoch }: VersionInfo): Promise<Stored[]> {
    return Promise.resolve(this.#histories.get(epoch) ?? []);
  }

  counters(): Counters {
    return new MemoryCounters();
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}
