import { breadthFirst, type Trial } from "../plan/trial.ts";
import { smallerTrials } from "../plan/combinations.ts";
import { Confirmation } from "./confirmation.ts";
import type { Fallbacks } from "./fallbacks.ts";
import type { TrialResult } from "./result.ts";
import type { Runs } from "./runs.ts";
import type { Attempt, TrialRunner, Tried } from "./trial_runner.ts";

export interface TrialListener {
  /** How many trials there are so far. */
  planned(total: number): void;
  done(result: TrialResult): void;
}

/** A sweep's trials and their results. Each result is here as soon as it is known, so that a sweep which is stopped has it. */
export class Trials {
  readonly results: Map<string, TrialResult> = new Map();
  readonly #plan = new Map<string, Trial>();
  readonly #runner: TrialRunner;
  readonly #runs: Runs;
  readonly #listener: TrialListener;
  readonly #confirmation: Confirmation;

  constructor(runner: TrialRunner, runs: Runs, listener: TrialListener) {
    this.#runner = runner;
    this.#runs = runs;
    this.#listener = listener;
    this.#confirmation = new Confirmation(runner, runs);
  }

  /** In the order of the plan. */
  get done(): TrialResult[] {
    return [...this.#plan.keys()].flatMap((id) => this.results.get(id) ?? []);
  }

  get notTried(): Trial[] {
    return [...this.#plan.values()].filter(({ id }) => !this.results.has(id));
  }

  get notes(): string[] {
    return [...this.done.flatMap(({ note }) => note ?? []), ...this.#confirmation.notes];
  }

  /** Runs side by side can fail each other, which would make a bug up or hide one. So doubt is settled alone, at the end. */
  async tryAll(trials: readonly Trial[], fallbacks?: Fallbacks): Promise<void> {
    this.#add(trials);
    const inDoubt: [Tried, Attempt][] = [];
    await this.#runs.all(
      breadthFirst(trials).map(async (trial, priority) => {
        const attempt: Attempt = { priority, inspect: (run, result) => fallbacks?.notice(run, result, priority) };
        const tried = await this.#runner.try(trial, attempt);
        if (!tried) return this.#drop(trial);
        const { result, isInDoubt } = await this.#confirmation.settle(tried, attempt);
        if (!isInDoubt) return this.#record(result);
        this.results.set(result.id, result);
        inDoubt.push([tried, attempt]);
      }),
    );
    await this.#runs.all(inDoubt.map(async (doubt) => this.#record(await this.#confirmation.settleAlone(...doubt))));
  }

  /** A combination that goes wrong gives way to the fewest of its faults that still do. */
  async tryCombinations(trials: readonly Trial[]): Promise<void> {
    this.#add(trials);
    const attempt = { priority: 0 };
    const oneByOne = async (): Promise<void> => {
      for (const trial of trials) {
        if (this.results.has(trial.id)) continue;
        const least = await this.#shrink((await this.#runner.try(trial, attempt))!);
        if (least.id !== trial.id) this.#drop(trial);
        this.#add([least]);
        if (!this.results.has(least.id)) this.#record((await this.#confirmation.settle(least, attempt)).result);
      }
    };
    await this.#runs.all([oneByOne()]);
  }

  checkTests(): Promise<void> {
    return this.#confirmation.checkTests(this.results);
  }

  async #shrink(tried: Tried): Promise<Tried> {
    for (const trial of tried.signs.length > 0 ? smallerTrials(tried) : []) {
      if (this.results.get(trial.id)?.signs.length === 0) continue;
      const smaller = (await this.#runner.try(trial, { priority: 0, isOwed: true }))!;
      if (smaller.signs.length > 0) return smaller;
    }
    return tried;
  }

  #add(trials: readonly Trial[]): void {
    for (const trial of trials) this.#plan.set(trial.id, trial);
    this.#listener.planned(this.#plan.size);
  }

  #drop({ id }: Trial): void {
    this.#plan.delete(id);
    this.#listener.planned(this.#plan.size);
  }

  #record(result: TrialResult): void {
    this.results.set(result.id, result);
    this.#listener.done(result);
  }
}
