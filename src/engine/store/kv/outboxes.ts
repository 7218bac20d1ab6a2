import { setTimeout as sleep } from "node:timers/promises";
import { atMost } from "../../../base/deadline.ts";
import { wallClock } from "../../../base/wall_clock.ts";
import { plural } from "../../../base/words.ts";
import { generationOf, type Snapshot } from "../../snapshot.ts";
import { StoreDown } from "../store.ts";
import { Outbox, type OutboxParts } from "./outbox.ts";
import type { Progress } from "./progress.ts";

const ROUND_MS = 500;
const RETRY_MS = 100;

/** How long a quiet lane's tallies are still watched, for faults that fire late on an open WebSocket. */
const WATCHED_MS = 60 * 60 * 1000;

/** Flushes every lane's outbox, in rounds, and tells the other instances how far that has got. */
export class Outboxes {
  readonly #parts: OutboxParts;
  readonly #progress: Progress;
  readonly #warn: (message: string) => void;
  readonly #byEpoch = new Map<string, Outbox>();
  #timer?: ReturnType<typeof setTimeout>;
  /** Whether the others have been told that there is traffic to wait for. */
  #isBusy = false;
  #closed = false;

  constructor(parts: OutboxParts, progress: Progress, warn: (message: string) => void) {
    this.#parts = parts;
    this.#progress = progress;
    this.#warn = warn;
  }

  /** The outbox of a lane that has traffic just now. */
  use(snapshot: Snapshot): Outbox {
    const { epoch } = snapshot.info;
    let outbox = this.#byEpoch.get(epoch);
    if (!outbox) this.#byEpoch.set(epoch, outbox = new Outbox(snapshot, this.#parts));
    if (generationOf(snapshot.info) > generationOf(outbox.snapshot.info)) outbox.snapshot = snapshot;
    outbox.quietRounds = 0;
    if (this.#closed) return outbox;
    if (!this.#isBusy) this.#progress.tell(wallClock() - 1).catch(() => {});
    this.#isBusy = true;
    this.#timer ??= setTimeout(() => this.#round(), ROUND_MS);
    return outbox;
  }

  async flush(epoch: string): Promise<void> {
    await this.#byEpoch.get(epoch)?.flush();
  }

  async close(withinMs: number): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    const deadline = performance.now() + withinMs;
    const flushed = async (): Promise<void> => {
      while (!await this.#flushAll()) {
        if (performance.now() + RETRY_MS > deadline) return;
        await sleep(RETRY_MS);
      }
      if (this.#isBusy) await this.#progress.tell();
    };
    await atMost(withinMs, flushed());
    const lost = [...this.#byEpoch.values()].reduce((sum, { unstored }) => sum + unstored, 0);
    if (lost === 0) return;
    this.#warn(
      `WARNING: the store did not confirm ${plural(lost, "request")} before shutdown; ` +
        "they may be missing from the journal and the verdict",
    );
  }

  async #round(): Promise<void> {
    const began = wallClock();
    const isStored = !this.#parts.db.trouble && await this.#flushAll();
    if (this.#closed) return;
    if (isStored && this.#isBusy) {
      this.#isBusy = [...this.#byEpoch.values()].some(({ isBehind }) => isBehind);
      // The database reports a failure, and the next round says it again.
      await this.#progress.tell(this.#isBusy ? began : undefined).catch(() => this.#isBusy = true);
    }
    for (const [epoch, outbox] of this.#byEpoch) {
      const isForgotten = outbox.snapshot.log.isClosed || outbox.quietRounds++ > WATCHED_MS / ROUND_MS;
      if (isForgotten && !outbox.isDue) this.#byEpoch.delete(epoch);
    }
    const goesOn = !this.#closed && (this.#byEpoch.size > 0 || this.#isBusy);
    this.#timer = goesOn ? setTimeout(() => this.#round(), Math.max(0, began + ROUND_MS - wallClock())) : undefined;
  }

  /** Gives whether the store took all. A lane whose log is unreadable is refused to every reader, and holds up no other. */
  async #flushAll(): Promise<boolean> {
    const due = [...this.#byEpoch.values()].filter(({ isDue }) => isDue);
    const errors = await Promise.all(due.map((outbox) => outbox.flush().catch((error) => error)));
    return !errors.some((error) => error instanceof StoreDown);
  }
}
