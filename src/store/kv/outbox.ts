import { Queue } from "../../base/queue.ts";
import { ENTRIES_PER_LANE } from "../../journal/journal.ts";
import { type TrafficRecord, weigh } from "../../journal/record.ts";
import { generationOf, type Snapshot } from "../snapshot.ts";
import { pack } from "./batch.ts";
import { batches, type Database, type Write } from "./database.ts";
import { decode, encode, inParts, keys, NO_LOG, records } from "./format.ts";
import type { Updates } from "./update.ts";

/** One batch, within an atomic write's 800 KiB. What does not fit is counted as dropped, oldest first. */
const BATCH_BYTES = 700 * 1024;
const OUTBOX_BYTES = 32 * 1024 * 1024;

/** Old batches are looked for each time that a lane has gained this many entries. */
const TRIM_EVERY = 5000;
const JOURNAL_KEPT_MS = 7 * 24 * 60 * 60 * 1000;
export const TALLIES_A_PAGE = 4000;

export interface OutboxParts {
  db: Database;
  updates: Updates;
  instance: string;
}

/** What this instance has served in one lane, and has yet to store: its records and its tallies. */
export class Outbox {
  snapshot: Snapshot;
  /** How many rounds of flushing have gone by since the lane's last request. */
  quietRounds = 0;
  readonly #parts: OutboxParts;
  readonly #flushes = new Queue();
  #records: TrafficRecord[] = [];
  #bytes = 0;
  #dropped = 0;
  /** Packed, and not yet known to be stored. `ids` is how many it takes, the dropped included. */
  #batch?: { ids: number; append(): Promise<number> };

  constructor(snapshot: Snapshot, parts: OutboxParts) {
    this.snapshot = snapshot;
    this.#parts = parts;
  }

  /** How many requests the store may not know of. */
  get unstored(): number {
    return this.snapshot.log.isClosed ? 0 : this.#records.length + this.#dropped + (this.#batch?.ids ?? 0);
  }

  get isDue(): boolean {
    return !this.snapshot.log.isClosed && (this.unstored > 0 || this.snapshot.tallies.changed);
  }

  add(record: TrafficRecord): void {
    this.#records.push(record);
    this.#bytes += weigh(record);
    if (this.#records.length > 2 * ENTRIES_PER_LANE || this.#bytes > OUTBOX_BYTES) this.#halve();
  }

  /** What could not be written stays, for the next flush. */
  flush(): Promise<void> {
    return this.#flushes.add(async () => {
      if (!this.isDue) return;
      const results = await Promise.allSettled([this.#storeRecords(), this.#storeTallies()]);
      for (const result of results) if (result.status === "rejected") throw result.reason;
    });
  }

  async #storeRecords(): Promise<void> {
    if (this.#batch) await this.#append();
    if (this.#records.length === 0) return;
    this.#batch = this.#takeBatch();
    await this.#append();
  }

  async #append(): Promise<void> {
    const { ids, append } = this.#batch!;
    const last = await append();
    this.#batch = undefined;
    if (last <= ENTRIES_PER_LANE || last % TRIM_EVERY >= ids) return;
    // What is left behind expires.
    this.#parts.db.purge(keys.batches(this.snapshot.info.epoch), last - ENTRIES_PER_LANE + 1).catch(() => {});
  }

  #takeBatch(): { ids: number; append(): Promise<number> } {
    const { epoch } = this.snapshot.info;
    let bytes = pack(this.#records);
    while (bytes.length > BATCH_BYTES && this.#records.length > 1) bytes = pack(this.#halve());
    const ids = this.#dropped + this.#records.length;
    [this.#records, this.#bytes, this.#dropped] = [[], 0, 0];
    const append = this.#parts.updates.prepare([keys.log(epoch)], ([row]) => {
      const before = decode(records.log, row) ?? NO_LOG;
      const last = before.last + ids;
      const parts = inParts([...keys.batches(epoch), last], bytes);
      const set = [
        { key: row.key, value: encode({ ...before, last }) },
        ...parts.map((part) => ({ ...part, expireIn: JOURNAL_KEPT_MS })),
      ];
      return { result: last, write: { set } };
    });
    return { ids, append };
  }

  /** Drops the older half, and gives what is left. */
  #halve(): TrafficRecord[] {
    const dropped = this.#records.splice(0, this.#records.length >> 1);
    this.#dropped += dropped.length;
    for (const record of dropped) this.#bytes -= weigh(record);
    return this.#records;
  }

  async #storeTallies(): Promise<void> {
    const { info, tallies } = this.snapshot;
    if (!tallies.changed) return;
    tallies.changed = false;
    const prefix = [...keys.tallies(info.epoch), generationOf(info), this.#parts.instance];
    const set: Write["set"] = batches([...tallies.counts], TALLIES_A_PAGE)
      .flatMap((counts, page) => counts.some(Boolean) ? { key: [...prefix, page], value: encode({ counts }) } : []);
    await this.#parts.db.write({ set }).catch((error) => {
      tallies.changed = true;
      throw error;
    });
  }
}
