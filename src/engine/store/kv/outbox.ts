import { randomUUID } from "node:crypto";
import { Queue } from "../../../base/queue.ts";
import { ENTRIES_PER_LANE } from "../../journal/journal.ts";
import { type TrafficRecord, weigh } from "../../journal/record.ts";
import { generationOf, type Snapshot } from "../../snapshot.ts";
import { Unreadable } from "../store.ts";
import type { Appender, Parcel } from "./appender.ts";
import { pack } from "./batch.ts";
import { type Database, groupsOf, type NewRow } from "./database.ts";
import { encode, keys } from "./format.ts";
import { packNews } from "./socket_news.ts";

/** A batch and its tallies, within an atomic write's 800 KiB. What does not fit is counted as dropped, oldest first. */
const BATCH_BYTES = 700 * 1024;
const OUTBOX_BYTES = 32 * 1024 * 1024;

/** Old batches are looked for each time that a lane has gained this many entries. */
const TRIM_EVERY = 5000;
export const TALLIES_A_PAGE = 4000;
const NEWS_A_PARCEL = 2000;

export interface OutboxParts {
  db: Database;
  appender: Appender;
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
  /** The records of WebSockets and TCP exchanges that have changed since they were added. */
  readonly #revised = new Set<TrafficRecord>();
  /** The news that was last packed. */
  #news?: { name: string; records: Set<TrafficRecord> };
  #bytes = 0;
  #dropped = 0;
  /** Packed, and not yet known to be stored. Its ids include the dropped. */
  #parcel?: Parcel;

  constructor(snapshot: Snapshot, parts: OutboxParts) {
    this.snapshot = snapshot;
    this.#parts = parts;
  }

  /** How many requests the store may not know of. */
  get unstored(): number {
    return this.snapshot.log.isClosed ? 0 : this.#records.length + this.#dropped + (this.#parcel?.ids ?? 0);
  }

  /** Whether records are waiting. Those that an unreadable log refused do not count. */
  get isBehind(): boolean {
    return !this.snapshot.log.isClosed && (this.#records.length + this.#revised.size > 0 || this.#parcel !== undefined);
  }

  get isDue(): boolean {
    return this.isBehind || !this.snapshot.log.isClosed && this.snapshot.tallies.changed;
  }

  add(record: TrafficRecord): void {
    this.#records.push(record);
    this.#bytes += weigh(record);
    if (this.#records.length > 2 * ENTRIES_PER_LANE || this.#bytes > OUTBOX_BYTES) this.#halve();
  }

  revise(record: TrafficRecord): void {
    if (this.#revised.add(record).size > ENTRIES_PER_LANE) this.#revised.delete(this.#revised.values().next().value!);
  }

  /** What could not be written stays, for the next flush. */
  flush(): Promise<void> {
    return this.#flushes.add(async () => {
      if (this.#parcel && this.isDue) await this.#deliver(this.#parcel);
      if (this.unstored > 0 || this.isBehind) await this.#deliver(this.#parcel = this.#pack());
      else if (this.isDue) await this.#storeTallies();
    });
  }

  #pack(): Parcel {
    const rows = this.#takeTallies();
    const news = this.#takeNews();
    const room = rows.reduce((left, { value }) => left - value.length, BATCH_BYTES - (news?.bytes.length ?? 0));
    let bytes = pack(this.#records);
    while (bytes.length > room && this.#records.length > 1) bytes = pack(this.#halve());
    const ids = this.#dropped + this.#records.length;
    [this.#records, this.#bytes, this.#dropped] = [[], 0, 0];
    return { epoch: this.snapshot.info.epoch, ids, bytes, news, rows };
  }

  /** A subscriber's record changes for as long as it listens, so one row is rewritten until there is a new record. */
  #takeNews(): Parcel["news"] {
    const revised = [...this.#revised].slice(0, NEWS_A_PARCEL);
    for (const record of revised) this.#revised.delete(record);
    if (this.#records.length > 0) this.#news = undefined;
    if (revised.length === 0) return undefined;
    const all = new Set([...this.#news?.records ?? [], ...revised]);
    const { name, records } = this.#news = this.#news && all.size <= NEWS_A_PARCEL
      ? { name: this.#news.name, records: all }
      : { name: randomUUID(), records: new Set(revised) };
    return { name, bytes: packNews([...records]) };
  }

  async #deliver(parcel: Parcel): Promise<void> {
    const { epoch, ids } = parcel;
    const last = await this.#parts.appender.append(parcel).catch((error) => {
      // It can never be stored. If the log is restored, its entries count as dropped.
      if (error instanceof Unreadable) [this.#parcel, this.#dropped] = [undefined, this.#dropped + ids];
      throw error;
    });
    this.#parcel = undefined;
    if (last <= ENTRIES_PER_LANE || last % TRIM_EVERY >= ids) return;
    // What is left behind expires.
    for (const key of [keys.batches, keys.sockets]) {
      this.#parts.db.purge(key(epoch), last - ENTRIES_PER_LANE + 1).catch(() => {});
    }
  }

  /** Drops the older half, and gives what is left. */
  #halve(): TrafficRecord[] {
    const dropped = this.#records.splice(0, this.#records.length >> 1);
    this.#dropped += dropped.length;
    for (const record of dropped) this.#bytes -= weigh(record);
    return this.#records;
  }

  #takeTallies(): NewRow[] {
    const { info, tallies } = this.snapshot;
    tallies.changed = false;
    const prefix = [...keys.tallies(info.epoch), generationOf(info), this.#parts.instance];
    return groupsOf([...tallies.counts], TALLIES_A_PAGE)
      .flatMap((counts, page) => counts.some(Boolean) ? { key: [...prefix, page], value: encode({ counts }) } : []);
  }

  async #storeTallies(): Promise<void> {
    const { tallies } = this.snapshot;
    await this.#parts.db.write({ set: this.#takeTallies() }).catch((error) => {
      tallies.changed = true;
      throw error;
    });
  }
}
