import { BodyRing } from "./body_ring.ts";
import { type SocketRecord, type TrafficRecord, weigh } from "./record.ts";

export const ENTRIES_PER_LANE = 10_000;
const JOURNAL_BYTES = 64 * 1024 * 1024;
const FAILURE_BODY_BYTES = 8 * 1024 * 1024;

/** Reads one lane's records as they are added, and so before any can be evicted. */
export interface LogReader {
  add(record: TrafficRecord): void;
  /** Other instances served this many records, which were dropped before this one read them. */
  skip(count: number): void;
  /** The log was emptied on request. Requests that arrived before `at` are of no more interest. */
  clear(at: number): void;
  close(): void;
}

/** The records of all lanes, within one byte budget. A busy lane evicts its own before it touches a quiet one's. */
export class Journal {
  readonly #logs = new Set<LaneLog>();
  readonly #bodies = new BodyRing((bytes) => this.#charge(bytes));
  readonly #failureBodies = new BodyRing((bytes) => this.#charge(bytes), FAILURE_BODY_BYTES);
  readonly #budget: number;
  #bytes = 0;

  constructor(budget = JOURNAL_BYTES) {
    this.#budget = budget;
  }

  open(lane: string, epoch: string): LaneLog {
    const log = new LaneLog(lane, epoch, this.#bodies, this.#failureBodies, (bytes) => this.#charge(bytes));
    this.#logs.add(log);
    return log;
  }

  close(log: LaneLog): void {
    log.close();
    this.#logs.delete(log);
  }

  #charge(bytes: number): void {
    this.#bytes += bytes;
    if (bytes <= 0) return;
    while (this.#bytes > this.#budget) {
      let largest: LaneLog | undefined;
      for (const log of this.#logs) if (!largest || log.bytes > largest.bytes) largest = log;
      largest!.evictTo(largest!.first);
    }
  }
}

/** One lane's newest records, in order of completion. Ids count up from 1 and are never reused. */
export class LaneLog {
  readonly lane: string;
  readonly epoch: string;
  /** Shared by all lanes. */
  readonly bodies: BodyRing;
  /** Where the bodies of failed requests move to, so that no flood of successes takes their place. */
  readonly failureBodies: BodyRing;
  /** How often the record of a WebSocket or a TCP exchange has changed after it was added. */
  revisions = 0;
  /** The id of the oldest record held; `last + 1` when there is none. */
  first = 1;
  last = 0;
  /** Records up to this id were cleared on request, and so are not missed. */
  cleared = 0;
  /** When that was last asked for, in ms since the epoch. */
  clearedAt = 0;
  bytes = 0;
  /** Whether its lane has ended. */
  isClosed = false;
  reader?: LogReader;
  readonly #ring: (TrafficRecord | undefined)[] = [];
  readonly #sizes: number[] = [];
  readonly #charge: (bytes: number) => void;

  constructor(lane: string, epoch: string, bodies: BodyRing, failureBodies: BodyRing, charge: (bytes: number) => void) {
    this.bodies = bodies;
    this.failureBodies = failureBodies;
    this.lane = lane;
    this.epoch = epoch;
    this.#charge = charge;
  }

  add(record: TrafficRecord, id = this.last + 1): void {
    if (this.isClosed || id <= this.last) return;
    this.skipTo(id - 1);
    this.evictTo(id - ENTRIES_PER_LANE);
    const size = weigh(record);
    record.id = this.last = id;
    this.#ring[slot(id)] = record;
    this.#sizes[slot(id)] = size;
    this.bytes += size;
    this.reader?.add(record);
    this.#charge(size);
  }

  /** Skips past an id: its record, and those before it, will never come. */
  skipTo(id: number): void {
    if (id <= this.last) return;
    this.reader?.skip(id - this.last);
    this.evictTo(id);
  }

  get(id: number): TrafficRecord | undefined {
    return id >= this.first && id <= this.last ? this.#ring[slot(id)] : undefined;
  }

  /** The records after an id. */
  after(id = 0): TrafficRecord[] {
    const records: TrafficRecord[] = [];
    for (let next = Math.max(id + 1, this.first); next <= this.last; next++) records.push(this.#ring[slot(next)]!);
    return records;
  }

  revise(changed: SocketRecord | TrafficRecord): void {
    changed.revision = ++this.revisions;
    changed.onRevise?.();
  }

  /** The records that have changed since this revision. */
  revisedSince(revisions: number): TrafficRecord[] {
    return revisions === this.revisions
      ? []
      : this.after().filter(({ socket, revision = 0 }) => (socket?.revision ?? revision) > revisions);
  }

  /** How many records after an id were evicted. */
  dropped(id = 0): number {
    return Math.max(0, this.first - 1 - Math.max(id, this.cleared));
  }

  clear(at: number, upTo = this.last): void {
    this.evictTo(upTo);
    this.cleared = Math.max(this.cleared, upTo);
    this.clearedAt = at;
    this.reader?.clear(at);
  }

  close(): void {
    this.reader?.close();
    this.evictTo(this.last);
    this.isClosed = true;
  }

  /** Lets go of every record up to an id, which may lie beyond the last. */
  evictTo(id: number): void {
    for (; this.first <= Math.min(id, this.last); this.first++) {
      const size = this.#sizes[slot(this.first)];
      this.#ring[slot(this.first)] = undefined;
      this.bytes -= size;
      this.#charge(-size);
    }
    if (id > this.last) [this.first, this.last] = [id + 1, id];
  }
}

function slot(id: number): number {
  return (id - 1) % ENTRIES_PER_LANE;
}
