import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { StoreDown } from "../store.ts";
import type { Database, Key, Row, Write } from "./database.ts";
import { decode, encode, keys, records } from "./format.ts";

/** One read is a snapshot of ten keys, and the receipt is one of them. */
export const KEYS_AN_UPDATE = 9;

const TRIES = 200;
const RECEIPT_KEPT_MS = 24 * 60 * 60 * 1000;

/** Says what to write, if anything, given the rows as they are, and what comes of it. */
export type Decide<T> = (rows: Row[]) => { result: T; write?: Omit<Write, "unchanged"> };

/**
 * Changes rows from what they were, exactly once.
 *
 * A KV client sends a write again when its reply is lost. The copy then fails its own check, just as if another instance
 * had got in between. So each write leaves a receipt, and a failed one looks for it before it tries again.
 */
export class Updates {
  readonly #db: Database;
  /** The keys of receipts that no update needs any more. Using them again keeps the rows few. */
  readonly #free: Key[] = [];

  constructor(db: Database) {
    this.#db = db;
  }

  run<T>(wanted: Key[], decide: Decide<T>): Promise<T> {
    return this.prepare(wanted, decide)();
  }

  /** The function may be called again after it has rejected, though the write may have been stored all the same. */
  prepare<T>(wanted: Key[], decide: Decide<T>): () => Promise<T> {
    const id = randomUUID();
    const key = this.#free.pop() ?? keys.receipt(id);
    const receipt = { key, value: encode({ id }), expireIn: RECEIPT_KEPT_MS };
    let sent: { result: T } | undefined;

    const attempt = async (): Promise<{ result: T } | undefined> => {
      const rows = await this.#db.get(...wanted, ...sent ? [key] : []);
      if (sent && decode(records.receipt, rows.pop()!)?.id === id) return sent;
      const decision = decide(rows);
      if (!decision.write) return decision;
      sent = decision;
      const { set = [], delete: gone } = decision.write;
      return await this.#db.write({ unchanged: rows, set: [...set, receipt], delete: gone }) ? decision : undefined;
    };
    return async () => {
      for (let tries = 0; tries < TRIES; tries++) {
        const done = await attempt();
        if (done) {
          this.#free.push(key);
          return done.result;
        }
        await sleep(Math.random() * Math.min(2 ** tries, 20));
      }
      throw new StoreDown("the store is too busy: other instances kept writing first");
    };
  }
}
