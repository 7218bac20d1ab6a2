import type { SweepFault } from "../faults/fault.ts";
import { breadthFirst, inForm, type Trial, trialOf } from "../plan/trial.ts";
import { smallerTrials } from "../plan/combinations.ts";
import { Confirmation } from "./confirmation.ts";
import type { Fallbacks } from "./fallbacks.ts";
import { tryRecovery, worthRecovering } from "./recovery.ts";
import type { TrialResult } from "./result.ts";
import { reviewed } from "./review.ts";
import type { Runs } from "./runs.ts";
import type { Names } from "./shown.ts";
import type { Attempt, TrialRunner, Tried } from "./trial_runner.ts";

/** So many runs with no word would look like a sweep that is stuck. */
const LONG_STAGE = 5;

export interface TrialListener {
  say(text: string): void;
  /** How many trials there are so far. */
  planned(total: number): void;
  done(result: TrialResult): void;
  /** A trial that is done has turned out to show more. */
  revised(result: TrialResult): void;
}

/** A sweep's trials and their results. Each result is here as soon as it is known, so that a sweep which is stopped has it. */
export class Trials {
  readonly results: Map<string, TrialResult> = new Map();
  readonly #plan = new Map<string, Trial>();
  readonly #runner: TrialRunner;
  readonly #runs: Runs;
  readonly #listener: TrialListener;
  readonly #confirmation: Confirmation;
  readonly #faults: readonly SweepFault[];

  constructor(runner: TrialRunner, runs: Runs, faults: readonly SweepFault[], listener: TrialListener) {
    this.#faults = faults;
    this.#runner = runner;
    this.#runs = runs;
    this.#listener = listener;
    this.#confirmation = new Confirmation(runner, runs);
  }

  /** In the order of the plan. */
  get done(): TrialResult[] {
    return reviewed([...this.#plan.keys()].flatMap((id) => this.results.get(id) ?? []));
  }

  get notTried(): Trial[] {
    return [...this.#plan.values()].filter(({ id }) => !this.results.has(id));
  }

  get notes(): string[] {
    return [...this.#confirmation.notes];
  }

  get isObstructed(): boolean {
    return this.#confirmation.isObstructed;
  }

  /** Runs side by side can fail each other, which would make a bug up or hide one. So doubt is settled alone, at the end. */
  async tryAll(trials: readonly Trial[], fallbacks?: Fallbacks): Promise<void> {
    this.#add(trials);
    const inDoubt: [Tried, Attempt][] = [];
    const firstRuns = new Map<string, Promise<Tried | undefined>>();
    await this.#runs.all(
      breadthFirst(trials, this.#faults).map(async (trial, priority) => {
        const attempt: Attempt = { priority, inspect: (run, result) => fallbacks?.notice(run, result, priority) };
        const run = this.#try(trial, attempt, firstRuns);
        firstRuns.set(trial.id, run);
        const tried = await run;
        if (!tried) return this.#drop(trial);
        const { result, isInDoubt } = await this.#confirmation.settle(tried, attempt);
        if (!isInDoubt) return this.#record(result);
        this.results.set(result.id, result);
        inDoubt.push([tried, attempt]);
      }),
    );
    await this.#runs.all(inDoubt.map(async (doubt) => this.#record(await this.#confirmation.settleAlone(...doubt))));
  }

  /** Whether the app gets over the faults that failed its tests. */
  async tryRecoveries(names: Names): Promise<void> {
    const failed = worthRecovering(this.done);
    if (failed.length >= LONG_STAGE) {
      this.#listener.say(`Running ${failed.length} failed trials again, to see whether the app recovers.`);
    }
    await this.#runs.all(
      failed.map(async (candidate, priority) => {
        const worse = await tryRecovery(candidate, this.#runner, names, priority);
        if (!worse) return;
        this.results.set(worse.id, worse);
        this.#listener.revised(worse);
      }),
    );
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

  /** Goes on through the fault's harder forms, as long as the client does nothing wrong. Gives nothing if there is nothing to try. */
  async #try(
    trial: Trial,
    attempt: Attempt,
    firstRuns: ReadonlyMap<string, Promise<Tried | undefined>>,
  ): Promise<Tried | undefined> {
    const last = trial.faults.at(-1)!;
    const milder = this.#faults.find(({ name }) => name === last.fault.follows);
    const sibling = milder && await firstRuns.get(trialOf(trial.faults.with(-1, { ...last, fault: milder })).id);
    if (sibling && !sibling.wasRetried && sibling.outcome !== "not-reached") return undefined;
    const first = await this.#runner.try(trial, attempt);
    const keeps = ({ signs }: TrialResult): boolean => signs.length > 0;
    for (let tried = first; tried?.passed && tried.signs.length === 0 && tried.pauseMs !== undefined;) {
      const form = tried.faults.at(-1)!.form.next?.(tried.pauseMs);
      tried = form && await this.#runner.try(inForm(trial, form), { priority: attempt.priority, isOwed: true, keeps });
      if (tried && keeps(tried)) return tried;
    }
    return first;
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
