import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { Queue } from "../../../base/queue.ts";
import { wallClock } from "../../../base/wall_clock.ts";
import type { Database } from "./database.ts";
import { decode, encode, keys, records } from "./format.ts";

/** An instance that is this far behind has been killed, or cannot reach the store. */
const OVERDUE_MS = 3000;
const POLL_MS = 50;
const KEPT_MS = 60 * 60 * 1000;

type State = z.output<typeof records.progress>;

/** How far each instance has stored its traffic, so that a reader can wait for the rest, or say that it is missing. */
export class Progress {
  readonly #db: Database;
  readonly #instance: string;
  readonly #writes = new Queue();

  constructor(db: Database, instance: string) {
    this.#db = db;
    this.#instance = instance;
  }

  /** Says that this instance has traffic to store, none of it older than `through`; with nothing, that it has none. */
  tell(through?: number): Promise<unknown> {
    const key = [...keys.progress, this.#instance];
    const set = [{ key, value: encode({ through }), expireIn: KEPT_MS }];
    return this.#writes.add(() => this.#db.write(through === undefined ? { delete: [key] } : { set }));
  }

  /**
   * Waits until the others have stored what they had served when this was called. Gives the moment at which each that
   * does not was taken for lost.
   */
  async awaitOthers(): Promise<number[]> {
    const asked = wallClock();
    // An idle instance announces its first request as it arrives, which a single read could just miss.
    for (let isFirst = true;; isFirst = false) {
      const lostAt = (await this.#others()).filter(({ through }) => through < asked)
        .map(({ through }) => through + OVERDUE_MS);
      if (!isFirst && lostAt.every((at) => at < wallClock())) return lostAt;
      await sleep(POLL_MS);
    }
  }

  async #others(): Promise<State[]> {
    const rows = await this.#db.list(keys.progress);
    return rows.filter(({ key }) => key.at(-1) !== this.#instance).map((row) => decode(records.progress, row)!);
  }
}
