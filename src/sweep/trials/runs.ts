import type { Observation } from "../observation.ts";
import type { RunRequest, TestRunner } from "../runners/runner.ts";
import { type Claim, type Limits, Scheduler } from "./scheduler.ts";

/** The budget has run out, so a run was not started. */
class OutOfTime extends Error {}

export interface Place {
  claim: Claim;
  priority: number;
  /** Whether it completes a trial that has begun, which the budget does not prevent. */
  isOwed?: boolean;
}

/** Starts runs when it is their turn, while the budget lasts and nothing has gone wrong. */
export class Runs {
  /** Whether the budget has kept a run from starting. */
  ranOut = false;
  readonly #runner: TestRunner;
  readonly #scheduler: Scheduler;
  readonly #endsAt: number;
  #hasTried = false;
  #failure?: { error: unknown };

  /** `endsAt` is by `performance.now()`. */
  constructor(runner: TestRunner, limits: Limits, endsAt: number) {
    this.#runner = runner;
    this.#scheduler = new Scheduler(limits);
    this.#endsAt = endsAt;
  }

  /** The first trial is always tried, so that no budget makes a sweep of nothing. */
  get #hasTime(): boolean {
    return performance.now() < this.#endsAt || !this.#hasTried;
  }

  /** The request is made only then, so that a long queue holds little. */
  start(place: Place, request: () => RunRequest): Promise<{ run: Observation; isCrowded: boolean }> {
    return this.#scheduler.run(place.claim, place.priority, async (turn) => {
      if (this.#failure) throw this.#failure.error;
      if (!place.isOwed && !this.#hasTime) {
        this.ranOut = true;
        throw new OutOfTime();
      }
      const given = request();
      this.#hasTried ||= !given.isClean;
      const run = await this.#runner.run({ ...given, watcher: turn.watcher });
      return { run, isCrowded: turn.isCrowded };
    });
  }

  /** Waits for all the work however some of it ends, so that none is left running. Work that the budget prevents is no error. */
  async all(work: readonly Promise<unknown>[]): Promise<void> {
    await Promise.all(
      work.map((one) => one.catch((error) => error instanceof OutOfTime || (this.#failure ??= { error }))),
    );
    if (this.#failure) throw this.#failure.error;
  }
}
