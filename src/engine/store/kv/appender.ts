import { Unreadable } from "../store.ts";
import { Batcher } from "./batcher.ts";
import type { NewRow, Row } from "./database.ts";
import { decodeOrError, encode, inParts, keys, NO_LOG, records } from "./format.ts";
import { type Decide, KEYS_AN_UPDATE, type Updates } from "./update.ts";

/** Nine parcels of this size fit in an atomic write's 800 KiB. A larger one goes alone. */
const SHARED_BYTES = 80 * 1024;
const WRITES_AT_ONCE = 64;
const JOURNAL_KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** One batch of a lane's records, and rows to write with it, even if the log is unreadable. */
export interface Parcel {
  epoch: string;
  /** How many ids it takes. */
  ids: number;
  bytes: Uint8Array;
  /** Of records in this batch or an earlier one. It replaces the news of that name, if the log has not grown since. */
  news?: { name: string; bytes: Uint8Array };
  rows: NewRow[];
}

interface Job {
  parcel: Parcel;
  resolve(last: Promise<number>): void;
}

/** Appends to lanes' logs, several lanes in each write. */
export class Appender {
  readonly #updates: Updates;
  readonly #jobs = new Batcher<Job>(
    { keysARun: KEYS_AN_UPDATE, runsAtOnce: WRITES_AT_ONCE },
    (byLane) => this.#send(byLane.flat()),
  );
  /** A retry reuses the parcel's first update, whose receipt tells whether it was already stored. */
  readonly #resends = new WeakMap<Parcel, () => Promise<number>>();

  constructor(updates: Updates) {
    this.#updates = updates;
  }

  /** Stores a parcel once, however often it is given after a failure, and gives its last id. A lane may have one under way. */
  append(parcel: Parcel): Promise<number> {
    const resend = this.#resends.get(parcel);
    if (resend) return resend();
    const { rows, bytes, news } = parcel;
    const size = rows.reduce((sum, { value }) => sum + value.length, bytes.length + (news?.bytes.length ?? 0));
    return new Promise((resolve) => {
      if (size > SHARED_BYTES) this.#send([{ parcel, resolve }]);
      else this.#jobs.add(parcel.epoch, { parcel, resolve });
    });
  }

  async #send(jobs: Job[]): Promise<void> {
    const parcels = jobs.map(({ parcel }) => parcel);
    const update = this.#updates.prepare(parcels.map(({ epoch }) => keys.log(epoch)), (rows) => decide(parcels, rows));
    let attempt: Promise<(number | Unreadable)[]> | undefined;
    const send = (): NonNullable<typeof attempt> =>
      attempt ??= update().catch((error) => {
        attempt = undefined;
        throw error;
      });
    for (const [i, { parcel, resolve }] of jobs.entries()) {
      const last = (): Promise<number> =>
        send().then((lasts) => lasts[i] instanceof Unreadable ? Promise.reject(lasts[i]) : lasts[i]);
      this.#resends.set(parcel, last);
      resolve(last());
    }
    await send().catch(() => {});
  }
}

function decide(parcels: Parcel[], logs: Row[]): ReturnType<Decide<(number | Unreadable)[]>> {
  const set: NewRow[] = [];
  const result = parcels.map(({ epoch, ids, bytes, news, rows }, i) => {
    set.push(...rows);
    const before = decodeOrError(records.log, logs[i]) ?? NO_LOG;
    if (before instanceof Unreadable) return before;
    const last = before.last + ids;
    const parts = [
      ...ids > 0 ? inParts([...keys.batches(epoch), last], bytes) : [],
      ...news ? inParts([...keys.sockets(epoch), last, news.name], news.bytes) : [],
    ].map((part) => ({ ...part, expireIn: JOURNAL_KEPT_MS }));
    set.push({ key: logs[i].key, value: encode({ ...before, last }) }, ...parts);
    return last;
  });
  return { result, write: { set } };
}
