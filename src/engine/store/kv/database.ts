/// <reference lib="deno.unstable" />
import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../../../base/deadline.ts";
import { reason } from "../../../base/reason.ts";
import { StoreDown } from "../store.ts";
import { Batcher } from "./batcher.ts";
import { encode, keys } from "./format.ts";

const TIMEOUT_MS = 2000;
const PROBE_MS = 500;

/** A call that timed out goes on retrying inside Deno. To keep those from piling up, new calls fail for this long. */
const STUCK_MS = 3000;

/** Deno KV's limits on one read and one write, with room to spare. */
const KEYS_A_READ = 10;
const KEYS_A_DELETE = 100;

export type Key = readonly (string | number)[];

export interface Row {
  key: Key;
  value: unknown;
  versionstamp: string | null;
}

export interface NewRow {
  key: Key;
  value: Uint8Array;
  expireIn?: number;
}

export interface Write {
  /** The write happens only if these rows are still as they were read. */
  unchanged?: readonly Row[];
  set?: readonly NewRow[];
  delete?: readonly Key[];
}

/** A file that another process is writing refuses at once, so this tries again for a while. */
export async function retryingLocks<T>(operation: () => Promise<T>): Promise<T> {
  for (const deadline = performance.now() + TIMEOUT_MS * 0.75;; await sleep(1 + Math.random() * 10)) {
    try {
      return await operation();
    } catch (error) {
      if (!/locked|busy/i.test(reason(error)) || performance.now() > deadline) throw error;
    }
  }
}

/** Deno KV with a time limit on every call, since its client would retry an absent server for ever. */
export class Database {
  /** Why a call failed. The store is then probed until a write succeeds. */
  trouble?: string;
  readonly #warn: (message: string) => void;
  readonly #kv: Deno.Kv;
  readonly #check?: () => void;
  readonly #reads = new Batcher<{ key: Key; resolve(row: Promise<Row>): void }>(
    { keysARun: KEYS_A_READ, runsAtOnce: Infinity },
    async (byKey) => {
      const rows = this.get(...byKey.map(([{ key }]) => key));
      byKey.forEach((reads, i) => reads.forEach(({ resolve }) => resolve(rows.then((all) => all[i]))));
      await rows.catch(() => {});
    },
  );
  #probe?: ReturnType<typeof setTimeout>;
  #stuckUntil = 0;
  #closed = false;

  /** `check` throws if the database must not be used, although it would answer. */
  constructor(kv: Deno.Kv, warn: (message: string) => void, check?: () => void) {
    this.#kv = kv;
    this.#warn = warn;
    this.#check = check;
  }

  async get(...wanted: Key[]): Promise<Row[]> {
    const reads = groupsOf(wanted, KEYS_A_READ).map((some) => this.#call(() => this.#kv.getMany(some)));
    return (await Promise.all(reads)).flat() as Row[];
  }

  /** Shares one read with others that are asked for at the same moment. */
  getSoon(key: Key): Promise<Row> {
    return new Promise((resolve) => this.#reads.add(key.join("/"), { key, resolve }));
  }

  /** The rows under a prefix, in key order; `from` and `before` bound the next part of the key. */
  async list(prefix: Key, { from, before }: { from?: number; before?: number } = {}): Promise<Row[]> {
    const selector = from !== undefined
      ? { prefix, start: [...prefix, from] }
      : before !== undefined
      ? { prefix, end: [...prefix, before] }
      : { prefix };
    const rows: Row[] = [];
    const iterator = this.#kv.list(selector, { batchSize: 500 });
    for (let next; !(next = await this.#call(() => iterator.next())).done;) rows.push(next.value as Row);
    return rows;
  }

  /** All or nothing, though perhaps twice; see `Updates`. Gives `false` if a row had changed. */
  async write(write: Write): Promise<boolean> {
    const { ok } = await this.#call(() => {
      const atomic = this.#kv.atomic();
      for (const { key, versionstamp } of write.unchanged ?? []) atomic.check({ key, versionstamp });
      for (const { key, value, expireIn } of write.set ?? []) atomic.set(key, value, expireIn ? { expireIn } : {});
      for (const key of write.delete ?? []) atomic.delete(key);
      return atomic.commit();
    });
    if (this.trouble !== undefined) this.#warn("the store takes writes again");
    this.trouble = undefined;
    return ok;
  }

  async purge(prefix: Key, before?: number): Promise<void> {
    const rows = await this.list(prefix, { before });
    for (const some of groupsOf(rows, KEYS_A_DELETE)) await this.write({ delete: some.map(({ key }) => key) });
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#probe);
    this.#kv.close();
  }

  #failed(trouble: string): void {
    if (this.trouble === undefined) this.#warn(`${trouble}; counts are local and changes are refused until it is back`);
    this.trouble = trouble;
    this.#probe ??= setTimeout(() => {
      this.#probe = undefined;
      this.write({ set: [{ key: keys.probe, value: encode({}) }] }).catch(() => {});
    }, PROBE_MS);
  }

  async #call<T>(operation: () => Promise<T>): Promise<T> {
    try {
      this.#check?.();
      const late = (): Error => new Error(`no answer within ${TIMEOUT_MS} ms`);
      if (performance.now() < this.#stuckUntil) throw late();
      return await within(TIMEOUT_MS, retryingLocks(operation).finally(() => this.#stuckUntil = 0), () => {
        this.#stuckUntil = performance.now() + STUCK_MS;
        return late();
      });
    } catch (error) {
      const down = new StoreDown(`the store is down: ${reason(error)}`);
      if (!this.#closed) this.#failed(down.message);
      throw down;
    }
  }
}

export function groupsOf<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
