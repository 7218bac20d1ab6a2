import type { Count, CountOptions } from "../../faults/fault.ts";
import { advanced, type Counters } from "../../rules/counters.ts";
import { growingCache } from "../../base/cache.ts";
import { hash } from "../../base/hash.ts";
import { generationOf, type VersionInfo } from "../snapshot.ts";
import type { Database, Key } from "./database.ts";
import { decode, encode, keys, records } from "./format.ts";

/** An atomic write takes 100 checks on a file, and 10 on older servers. */
const COUNTERS_A_WRITE = 10;

/** How long a count for one URL or client outlives its last use or its window. */
const KEPT_MS = 24 * 60 * 60 * 1000;

type Counted = Count & { local?: boolean };

interface Pending {
  id: string;
  key: Key;
  options: CountOptions;
  now: number;
  waiting: ((count: Counted) => void)[];
}

/**
 * Exact counts across instances. One writer serves the whole process, and takes all the requests that arrived during
 * its last write in one step, so the cost in writes falls as the load rises.
 */
export class KvCounters {
  readonly #db: Database;
  readonly #pending = new Map<string, Pending>();
  /** The last count seen of each counter, from which local counting goes on while the store is down. */
  readonly #known = growingCache<string, Counted>();
  #writing = false;

  constructor(db: Database) {
    this.#db = db;
  }

  for(info: VersionInfo): Counters {
    return {
      increment: (name, options, now) => {
        const key = [
          ...keys.counts(info.epoch),
          generationOf(info),
          name,
          options.key === undefined ? "" : hash(options.key).toString(36),
        ];
        return this.#increment(key, options, now);
      },
    };
  }

  #increment(key: Key, options: CountOptions, now: number): Counted | Promise<Counted> {
    const id = key.join("/");
    const known = this.#known.get(id);
    const isPast = known && !known.local && known.count > (options.upTo ?? Infinity) && now < known.resetAt;
    if (isPast) return known;
    if (this.#db.trouble !== undefined) return this.#local(id, options, now);
    return new Promise((resolve) => {
      const pending = this.#pending.get(id) ?? { id, key, options, now, waiting: [] };
      pending.now = now;
      pending.waiting.push(resolve);
      this.#pending.set(id, pending);
      if (!this.#writing) this.#drain();
    });
  }

  #local(id: string, { windowMs }: CountOptions, now: number): Counted {
    const count = { ...advanced(this.#known.get(id), 1, windowMs, now), local: true };
    this.#known.set(id, count);
    return count;
  }

  async #drain(): Promise<void> {
    this.#writing = true;
    while (this.#pending.size > 0) {
      const batch: Pending[] = [];
      for (const pending of this.#pending.values()) if (batch.push(pending) === COUNTERS_A_WRITE) break;
      for (const { id } of batch) this.#pending.delete(id);
      const totals = this.#db.trouble
        ? undefined
        : await this.#db.update(() => this.#tryWrite(batch)).catch(() => undefined);
      for (const [i, { id, options, now, waiting }] of batch.entries()) {
        const total = totals?.[i];
        if (total) this.#known.set(id, total);
        waiting.forEach((resolve, place) =>
          resolve(total ? { ...total, count: total.count - waiting.length + place + 1 } : this.#local(id, options, now))
        );
      }
    }
    this.#writing = false;
  }

  async #tryWrite(batch: Pending[]): Promise<Count[] | undefined> {
    const rows = await this.#db.get(...batch.map(({ key }) => key));
    const totals = batch.map(({ options, now, waiting }, i) =>
      advanced(decode(records.count, rows[i]), waiting.length, options.windowMs, now)
    );
    const set = batch.map(({ key, options }, i) => ({
      key,
      value: encode(totals[i]),
      expireIn: options.key === undefined ? undefined : Math.ceil(KEPT_MS + (options.windowMs ?? 0)),
    }));
    return await this.#db.write({ unchanged: rows, set }) ? totals : undefined;
  }
}
