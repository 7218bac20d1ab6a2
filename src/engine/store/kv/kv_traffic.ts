import { randomUUID } from "node:crypto";
import { groupBy } from "../../../base/group_by.ts";
import { TCP } from "../../../base/shared/tcp_url.ts";
import { wallClock } from "../../../base/wall_clock.ts";
import { ENTRIES_PER_LANE, type LaneLog } from "../../journal/journal.ts";
import type { TrafficRecord } from "../../journal/record.ts";
import { generationOf, type Snapshot } from "../../snapshot.ts";
import type { SharedFindings, Traffic } from "../store.ts";
import { Appender } from "./appender.ts";
import { unpack } from "./batch.ts";
import type { Database } from "./database.ts";
import { decode, encode, keys, NO_LOG, records } from "./format.ts";
import { KvFindings } from "./kv_findings.ts";
import { TALLIES_A_PAGE } from "./outbox.ts";
import { Outboxes } from "./outboxes.ts";
import { Progress } from "./progress.ts";
import { SocketNews } from "./socket_news.ts";
import type { Updates } from "./update.ts";

/**
 * Each lane's journal is a numbered log in the store. An instance appends what it served in batches, and reads the log
 * back into its own memory only when someone asks, so ids and cursors are the same on every instance.
 */
export class KvTraffic implements Traffic {
  readonly findings: SharedFindings;
  readonly #db: Database;
  readonly #updates: Updates;
  readonly #instance = randomUUID();
  readonly #progress: Progress;
  readonly #outboxes: Outboxes;
  readonly #news = new WeakMap<LaneLog, SocketNews>();

  constructor(db: Database, updates: Updates, warn: (message: string) => void) {
    const instance = this.#instance;
    this.#db = db;
    this.#updates = updates;
    this.#progress = new Progress(db, instance);
    this.#outboxes = new Outboxes({ db, appender: new Appender(updates), instance }, this.#progress, warn);
    this.findings = new KvFindings(db, instance);
  }

  watch(snapshot: Snapshot): void {
    this.#outboxes.use(snapshot);
  }

  record(snapshot: Snapshot, record: TrafficRecord): void {
    this.#outboxes.use(snapshot).add(record);
    const changing = record.protocol === TCP ? record : record.socket;
    if (changing) changing.onRevise = () => this.#outboxes.use(snapshot).revise(record);
  }

  awaitOthers(): Promise<number[]> {
    return this.#progress.awaitOthers();
  }

  async pull({ info: { epoch }, log }: Snapshot): Promise<void> {
    await this.#outboxes.flush(epoch);
    const { last, cleared, clearedAt } = decode(records.log, await this.#db.getSoon(keys.log(epoch))) ?? NO_LOG;
    if (cleared > log.cleared || clearedAt > log.clearedAt) log.clear(clearedAt, cleared);
    const news = this.#news.get(log) ?? new SocketNews(log);
    this.#news.set(log, news);
    if (last > log.last) await this.#readBatches(log, last, news);
    await news.pull(this.#db, last);
  }

  async #readBatches(log: LaneLog, last: number, news: SocketNews): Promise<void> {
    const from = Math.max(log.last, last - ENTRIES_PER_LANE) + 1;
    const rows = await this.#db.list(keys.batches(log.epoch), { from });
    for (const [lastId, parts] of groupBy(rows, ({ key }) => Number(key.at(-2)))) {
      const batch = unpack(parts.map(({ value }) => value as Uint8Array));
      for (const [i, record] of batch.entries()) {
        log.add(record, lastId - batch.length + i + 1);
        news.add(record);
      }
    }
    log.skipTo(last);
  }

  async clear({ info: { epoch }, log }: Snapshot): Promise<void> {
    const clearedAt = wallClock();
    // What was served before this was asked must be in the log first, or it would turn up afterwards.
    await Promise.all([this.awaitOthers(), this.#outboxes.flush(epoch)]);
    const last = await this.#updates.run([keys.log(epoch)], ([row]) => {
      const { last } = decode(records.log, row) ?? NO_LOG;
      return { result: last, write: { set: [{ key: row.key, value: encode({ last, cleared: last, clearedAt }) }] } };
    });
    log.clear(clearedAt, last);
    await Promise.all([this.#db.purge(keys.batches(epoch), last + 1), this.#db.purge(keys.findings(epoch), last)]);
  }

  async counts({ info, tallies }: Snapshot): Promise<Float64Array> {
    const total = tallies.counts.slice();
    for (const row of await this.#db.list([...keys.tallies(info.epoch), generationOf(info)])) {
      if (row.key.at(-2) === this.#instance) continue;
      const offset = Number(row.key.at(-1)) * TALLIES_A_PAGE;
      decode(records.tallies, row)!.counts.forEach((count, i) => total[offset + i] += count);
    }
    return total;
  }

  close(withinMs: number): Promise<void> {
    return this.#outboxes.close(withinMs);
  }
}
