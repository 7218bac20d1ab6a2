import { growingCache } from "../../../base/cache.ts";
import { hash } from "../../../base/hash.ts";
import type { Count, CountOptions } from "../../../rules/faults/fault.ts";
import { advanced, type Counters } from "../../../rules/rule_set/counters.ts";
import { generationOf, type VersionInfo } from "../../snapshot.ts";
import { Batcher } from "./batcher.ts";
import type { Database, Key } from "./database.ts";
import { decode, encode, keys, records } from "./format.ts";
import { KEYS_AN_UPDATE, type Updates } from "./update.ts";

const WRITES_AT_ONCE = 32;

/** How long a count for one URL or client outlives its last use or its window. */
const KEPT_MS = 24 * 60 * 60 * 1000;

type Counted = Count & { local?: boolean };

interface Increment {
  id: string;
  key: Key;
  options: CountOptions;
  now: number;
  resolve(count: Counted): void;
}

/** Exact counts across instances. */
export class KvCounters {
  readonly #db: Database;
  readonly #updates: Updates;
  readonly #increments = new Batcher<Increment>(
    { keysARun: KEYS_AN_UPDATE, runsAtOnce: WRITES_AT_ONCE },
    (byCounter) => this.#settle(byCounter),
  );
  /** The last count seen of each counter, from which local counting goes on while the store is down. */
  readonly #known = growingCache<string, Counted>();

  constructor(db: Database, updates: Updates) {
    this.#db = db;
    this.#updates = updates;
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
    return new Promise((resolve) => this.#increments.add(id, { id, key, options, now, resolve }));
  }

  #local(id: string, { windowMs }: CountOptions, now: number): Counted {
    const count = { ...advanced(this.#known.get(id), 1, windowMs, now), local: true };
    this.#known.set(id, count);
    return count;
  }

  async #settle(byCounter: Increment[][]): Promise<void> {
    const totals = this.#db.trouble ? undefined : await this.#write(byCounter).catch(() => undefined);
    for (const [i, waiting] of byCounter.entries()) {
      const total = totals?.[i];
      if (total) this.#known.set(waiting[0].id, total);
      waiting.forEach(({ id, options, now, resolve }, place) =>
        resolve(total ? { ...total, count: total.count - waiting.length + place + 1 } : this.#local(id, options, now))
      );
    }
  }

  #write(byCounter: Increment[][]): Promise<Count[]> {
    const latest = byCounter.map((waiting) => waiting.at(-1)!);
    return this.#updates.run(latest.map(({ key }) => key), (rows) => {
      const totals = latest.map(({ options, now }, i) =>
        advanced(decode(records.count, rows[i]), byCounter[i].length, options.windowMs, now)
      );
      const set = latest.map(({ key, options }, i) => ({
        key,
        value: encode(totals[i]),
        expireIn: options.key === undefined ? undefined : Math.ceil(KEPT_MS + (options.windowMs ?? 0)),
      }));
      return { result: totals, write: { set } };
    });
  }
}
