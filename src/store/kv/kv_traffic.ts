import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRIES_PER_LANE } from "../../journal/journal.ts";
import { type TrafficRecord, weigh } from "../../journal/record.ts";
import { Queue } from "../../base/queue.ts";
import { wallClock } from "../../base/wall_clock.ts";
import { generationOf, type Snapshot } from "../snapshot.ts";
import type { SharedFindings, Traffic } from "../store.ts";
import { pack, unpack } from "./batch.ts";
import { batches, type Database } from "./database.ts";
import { decode, encode, inParts, keys, records } from "./format.ts";
import { KvFindings } from "./kv_findings.ts";

const FLUSH_MS = 500;

/** One lane's batch, within an atomic write's 800 KiB. What does not fit is counted as dropped, oldest first. */
const BATCH_BYTES = 700 * 1024;
const OUTBOX_BYTES = 32 * 1024 * 1024;

/** Old batches are looked for each time that a lane has gained this many entries. */
const TRIM_EVERY = 5000;
const JOURNAL_KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const RECENT_BATCHES = 32;
const TALLIES_A_PAGE = 4000;

/** How long a quiet lane's tallies are still watched, for faults that fire late on an open WebSocket. */
const WATCHED_MS = 60 * 60 * 1000;

interface Outbox {
  snapshot: Snapshot;
  records: TrafficRecord[];
  bytes: number;
  dropped: number;
  quietFlushes: number;
  /** Packed, and not yet known to be stored. `ids` is how many it takes, the dropped included. */
  batch?: { name: string; bytes: Uint8Array; ids: number };
}

const NO_LOG = { last: 0, cleared: 0, clearedAt: 0, recent: [] as string[] };

/**
 * Each lane's journal is a numbered log in the store. An instance appends what it served in batches, and reads the log
 * back into its own memory only when someone asks, so ids and cursors are the same on every instance.
 */
export class KvTraffic implements Traffic {
  readonly findings: SharedFindings;
  readonly #db: Database;
  readonly #instance = randomUUID();
  /** By epoch. */
  readonly #outboxes = new Map<string, Outbox>();
  readonly #flushes = new Queue();
  #timer?: ReturnType<typeof setTimeout>;
  #closed = false;

  constructor(db: Database) {
    this.#db = db;
    this.findings = new KvFindings(db, this.#instance);
  }

  watch(snapshot: Snapshot): Outbox {
    const { epoch } = snapshot.info;
    let outbox = this.#outboxes.get(epoch);
    if (!outbox) this.#outboxes.set(epoch, outbox = { snapshot, records: [], bytes: 0, dropped: 0, quietFlushes: 0 });
    if (generationOf(snapshot.info) > generationOf(outbox.snapshot.info)) outbox.snapshot = snapshot;
    outbox.quietFlushes = 0;
    this.#schedule();
    return outbox;
  }

  record(snapshot: Snapshot, record: TrafficRecord): void {
    const outbox = this.watch(snapshot);
    outbox.records.push(record);
    outbox.bytes += weigh(record);
    if (outbox.records.length > 2 * ENTRIES_PER_LANE || outbox.bytes > OUTBOX_BYTES) halve(outbox);
  }

  async pull({ info: { epoch }, log }: Snapshot): Promise<void> {
    await this.#flush(epoch);
    const { last, cleared, clearedAt } = decode(records.log, (await this.#db.get(keys.log(epoch)))[0]) ?? NO_LOG;
    if (cleared > log.cleared || clearedAt > log.clearedAt) log.clear(clearedAt, cleared);
    if (last <= log.last) return;
    const rows = await this.#db.list(keys.batches(epoch), { from: Math.max(log.last, last - ENTRIES_PER_LANE) + 1 });
    const parts = new Map<number, Uint8Array[]>();
    for (const { key, value } of rows) {
      parts.set(Number(key.at(-2)), [...parts.get(Number(key.at(-2))) ?? [], value as Uint8Array]);
    }
    for (const [lastId, bytes] of parts) {
      const batch = unpack(bytes);
      batch.forEach((record, i) => log.add(record, lastId - batch.length + i + 1));
    }
    log.skipTo(last);
  }

  async clear({ info: { epoch }, log }: Snapshot): Promise<void> {
    const clearedAt = wallClock();
    // What other instances served before this was asked must be in the log first, or it would turn up afterwards.
    await sleep(FLUSH_MS * 1.5);
    await this.#flush(epoch);
    const last = await this.#db.update(async () => {
      const [row] = await this.#db.get(keys.log(epoch));
      const { last, recent } = decode(records.log, row) ?? NO_LOG;
      const set = [{ key: row.key, value: encode({ last, cleared: last, clearedAt, recent }) }];
      return await this.#db.write({ unchanged: [row], set }) ? last : undefined;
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

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#flushAll();
  }

  #schedule(): void {
    if (this.#timer !== undefined || this.#closed) return;
    this.#timer = setTimeout(async () => {
      await this.#flushAll();
      this.#timer = undefined;
      if (this.#outboxes.size > 0) this.#schedule();
    }, FLUSH_MS);
  }

  async #flushAll(): Promise<void> {
    // What could not be written stays in its outbox, and the database has reported why.
    for (const epoch of [...this.#outboxes.keys()]) if (!this.#db.trouble) await this.#flush(epoch).catch(() => {});
  }

  #flush(epoch: string): Promise<void> {
    return this.#flushes.add(async () => {
      const outbox = this.#outboxes.get(epoch);
      if (!outbox) return;
      const { log, tallies } = outbox.snapshot;
      if (!log.isClosed && outbox.batch) await this.#append(outbox);
      if (!log.isClosed && outbox.records.length > 0) await this.#append(outbox);
      if (!log.isClosed && tallies.changed) await this.#publish(outbox.snapshot);
      if (log.isClosed || outbox.records.length === 0 && outbox.quietFlushes++ > WATCHED_MS / FLUSH_MS) {
        this.#outboxes.delete(epoch);
      }
    });
  }

  async #append(outbox: Outbox): Promise<void> {
    const { epoch } = outbox.snapshot.info;
    const { name, bytes, ids } = outbox.batch ??= takeBatch(outbox);
    const last = await this.#db.update(async () => {
      const [row] = await this.#db.get(keys.log(epoch));
      const before = decode(records.log, row) ?? NO_LOG;
      if (before.recent.includes(name)) return before.last;
      const after = { ...before, last: before.last + ids, recent: [name, ...before.recent].slice(0, RECENT_BATCHES) };
      const parts = inParts([...keys.batches(epoch), after.last], bytes);
      const set = [
        { key: row.key, value: encode(after) },
        ...parts.map((part) => ({ ...part, expireIn: JOURNAL_KEPT_MS })),
      ];
      return await this.#db.write({ unchanged: [row], set }) ? after.last : undefined;
    });
    outbox.batch = undefined;
    const isDue = last > ENTRIES_PER_LANE && last % TRIM_EVERY < ids;
    if (isDue) await this.#db.purge(keys.batches(epoch), last - ENTRIES_PER_LANE + 1);
  }

  async #publish({ info, tallies }: Snapshot): Promise<void> {
    tallies.changed = false;
    const pages = batches([...tallies.counts], TALLIES_A_PAGE)
      .map((counts, page) => ({ key: [...keys.tallies(info.epoch), generationOf(info), this.#instance, page], counts }))
      .filter(({ counts }) => counts.some(Boolean));
    await this.#db.write({ set: pages.map(({ key, counts }) => ({ key, value: encode({ counts }) })) }).catch(
      (error) => {
        tallies.changed = true;
        throw error;
      },
    );
  }
}

function takeBatch(outbox: Outbox): NonNullable<Outbox["batch"]> {
  let bytes = pack(outbox.records);
  while (bytes.length > BATCH_BYTES && outbox.records.length > 1) bytes = pack(halve(outbox));
  const ids = outbox.dropped + outbox.records.length;
  Object.assign(outbox, { records: [], bytes: 0, dropped: 0 });
  return { name: randomUUID().slice(0, 8), bytes, ids };
}

/** Drops the older half of an outbox, and gives what is left. */
function halve(outbox: Outbox): TrafficRecord[] {
  const dropped = outbox.records.splice(0, outbox.records.length >> 1);
  outbox.dropped += dropped.length;
  for (const record of dropped) outbox.bytes -= weigh(record);
  return outbox.records;
}
