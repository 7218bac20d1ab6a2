import { plural } from "../base/words.ts";
import type { Config } from "../rules/config/schema.ts";
import type { Pattern } from "../rules/matching/pattern.ts";
import { Baseline } from "./baseline.ts";
import { randomTrials, smallerTrials } from "./combinations.ts";
import { defaultLimit, fixedLimit } from "./deadline.ts";
import { cleanRuns, Unsweepable } from "./discover.ts";
import { laterCallDoubts } from "./doubts.ts";
import { type Endpoint, Endpoints } from "./endpoints.ts";
import { groupHints } from "./group_hints.ts";
import { observe, passed, type Subject } from "./observe.ts";
import type { Progress } from "./progress.ts";
import { isInconclusive, type SweepResult, type TrialResult } from "./result.ts";
import { asFlaky, type Failure, Runner, type TrialFiles, type Tried } from "./runner.ts";
import { configText, planTrials, type Scope, type Trial } from "./trial.ts";

export interface SweepOptions extends Scope {
  config: Config;
  /** Routes whose paths are one endpoint. */
  groups: readonly Pattern[];
  /** Whether an endpoint is to be swept. */
  only(endpoint: Endpoint): boolean;
  /** The most faults that are stacked to reach fallbacks. */
  depth: number;
  random: number;
  jobs: number;
  timeoutMs?: number;
  budgetMs?: number;
  files: TrialFiles;
  progress: Progress;
}

const CROWDED = "A trial went otherwise beside others than alone, so the command's runs probably disturb each other, " +
  "as by a fixed port or a shared database. Those in doubt were run again alone, but sweep without --jobs to be sure.";

interface Planned {
  trial: Trial;
  baseline: Baseline;
}

/** Finds what breaks a command that passes: discover, plan, try, follow fallbacks, combine, and check on the command itself. */
export class Sweep {
  readonly #subject: Subject;
  readonly #options: SweepOptions;
  readonly #endpoints: Endpoints;
  readonly #plan: Trial[] = [];
  readonly #results = new Map<string, TrialResult>();
  readonly #notes: string[] = [];
  readonly #deadline: number;
  #runner!: Runner;

  constructor(subject: Subject, options: SweepOptions) {
    this.#subject = subject;
    this.#options = options;
    this.#endpoints = new Endpoints(options.config.services, options.groups);
    this.#deadline = performance.now() + (options.budgetMs ?? Infinity);
  }

  /** As far as it has got, also if `run` has rejected. */
  get result(): SweepResult {
    return {
      faults: this.#options.faults,
      endpoints: this.#endpoints.all.filter(this.#options.only),
      called: this.#endpoints.all,
      trials: this.#plan.flatMap(({ id }) => this.#results.get(id) ?? []),
      notTried: this.#plan.filter(({ id }) => !this.#results.has(id)),
      notes: this.#notes,
    };
  }

  /** Rejects with `Unsweepable`, or with the reason of the subject's signal. */
  async run(): Promise<void> {
    const { config, only, depth, timeoutMs, files, progress } = this.#options;
    progress.say("Running the command twice with no fault.");
    const { runs, notes } = await cleanRuns(this.#subject, config, timeoutMs);
    this.#notes.push(...notes);
    const found = this.#endpoints.learn([runs[0].records, runs[1].records]);
    const baseline = new Baseline(runs, this.#endpoints);
    const chosen = found.filter(only);
    let level = planTrials(chosen, this.#options).map((trial) => ({ trial, baseline }));
    if (level.length === 0) {
      const list = found.slice(0, 20).map(({ id }) => `  ${id}`);
      throw new Unsweepable(
        ["--only and --faults leave nothing to try. The command's endpoints are:", ...list].join("\n"),
      );
    }
    const times = runs.map(({ durationMs }) => durationMs);
    const limit = timeoutMs === undefined
      ? defaultLimit(Math.max(...times), config.verdict?.expect?.timeoutMs)
      : fixedLimit(timeoutMs);
    this.#runner = new Runner(this.#subject, { config, limit, endpoints: this.#endpoints, files });
    // A first run may compile or fill a cache, so the quicker one is the better estimate.
    progress.start(chosen.length, level.map(({ trial }) => trial), Math.min(...times), limit);
    for (const hint of groupHints(chosen)) progress.say(hint);

    for (let stacked = 1; level.length > 0; stacked++) {
      const revealing = await this.#tryAll(level);
      level = stacked < depth ? await this.#fallbacks(revealing) : [];
    }
    await this.#combine(baseline);
    await this.#checkCommand(limit.timeoutMs);
    this.#notes.push(...laterCallDoubts(this.result, this.#options.calls));
    const left = this.result.notTried.length;
    if (left > 0) this.#notes.push(`The budget ran out, with ${plural(left, "trial")} not tried.`);
  }

  /** The first trial is always tried, so that no budget makes a sweep of nothing. */
  get #hasTime(): boolean {
    return performance.now() < this.#deadline || this.#runner.started === 0;
  }

  /** Gives the trials under which the command sent requests that it otherwise does not. */
  async #tryAll(level: readonly Planned[]): Promise<Tried[]> {
    const { jobs, progress } = this.#options;
    this.#plan.push(...level.map(({ trial }) => trial));
    progress.planned(this.#plan.length);
    const revealing: Tried[] = [];
    const attempt = async ({ trial, baseline }: Planned): Promise<Tried> => {
      const tried = await this.#runner.try(trial, baseline);
      const isTelling = !tried.run.timedOut && !tried.grade.miss?.stray;
      if (isTelling && tried.run.records.some((record) => !this.#endpoints.of(record))) revealing.push(tried);
      return tried;
    };
    // Runs side by side can fail each other, which would make a problem up or hide one. So doubt is settled alone.
    const failures: Tried[] = [];
    const doubtful: Tried[] = [];
    const settleOrDoubt = async (tried: Tried): Promise<void> => {
      const result = await this.#runner.confirm(tried);
      if (jobs > 1 && isInconclusive(result)) doubtful.push(tried);
      else this.#record(result);
    };
    await this.#inJobs(level, async (planned) => {
      const tried = await attempt(planned);
      if (jobs > 1 && tried.grade.problem && tried.grade.outcome === "failed") failures.push(tried);
      else await settleOrDoubt(tried);
    });
    for (const tried of failures) await settleOrDoubt(tried);
    for (const tried of doubtful) {
      const alone = await attempt(tried);
      if (alone.grade.outcome !== tried.grade.outcome && !this.#notes.includes(CROWDED)) this.#notes.push(CROWDED);
      await this.#settle(alone);
    }
    const place = ({ trial, run }: Tried): number => this.#plan.indexOf(trial) + (passed(run) ? 0 : this.#plan.length);
    return revealing.sort((a, b) => place(a) - place(b));
  }

  /** It waits for all its jobs however one ends, so that none is left running. */
  async #inJobs<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
    const queue = [...items];
    const job = async (): Promise<void> => {
      while (queue.length > 0 && this.#hasTime) {
        await work(queue.shift()!).catch((error) => {
          queue.length = 0;
          throw error;
        });
      }
    };
    const ended = await Promise.allSettled(Array.from({ length: this.#options.jobs }, job));
    for (const one of ended) if (one.status === "rejected") throw one.reason;
  }

  async #settle(tried: Tried): Promise<void> {
    this.#record(await this.#runner.confirm(tried));
  }

  #record(result: TrialResult): void {
    if (result.doubt) this.#notes.push(result.doubt);
    this.#results.set(result.id, result);
    this.#options.progress.done(result);
  }

  /** Each new endpoint is swept on top of the first trial that revealed it. A second run of that tells its ids. */
  async #fallbacks(revealing: readonly Tried[]): Promise<Planned[]> {
    const planned: Planned[] = [];
    for (const { trial, baseline: before, run } of revealing) {
      if (run.records.every((record) => this.#endpoints.of(record))) continue;
      const again = this.#hasTime ? (await this.#runner.try(trial, before)).run : run;
      const found = this.#endpoints.learn([run.records, again.records], { inBoth: true });
      const baseline = new Baseline([run, again], this.#endpoints);
      const trials = planTrials(found.filter(this.#options.only), this.#options, trial.faults);
      planned.push(...trials.map((next) => ({ trial: next, baseline })));
    }
    return planned;
  }

  /** Combines only faults that the command survived one at a time, since any other would explain a failure by itself. */
  async #combine(baseline: Baseline): Promise<void> {
    const { random, config, progress } = this.#options;
    if (random === 0) return;
    const pool = this.result.trials.filter(({ faults, outcome }) => faults.length === 1 && outcome === "survived");
    const trials = randomTrials(pool.map(({ faults }) => faults[0]), random, config.seed ?? 1);
    if (trials.length < random) {
      this.#notes.push(`The faults that the command survived make only ${plural(trials.length, "combination")}.`);
    }
    this.#plan.push(...trials);
    progress.planned(this.#plan.length);
    for (const trial of trials) {
      if (this.#results.has(trial.id) || !this.#hasTime) continue;
      const least = await this.#shrink(await this.#runner.try(trial, baseline));
      if (least.trial !== trial) {
        const isPlanned = this.#plan.some(({ id }) => id === least.trial.id);
        this.#plan.splice(this.#plan.indexOf(trial), 1, ...isPlanned ? [] : [least.trial]);
        progress.planned(this.#plan.length);
      }
      if (!this.#results.has(least.trial.id)) await this.#settle(least);
    }
  }

  async #shrink(tried: Tried): Promise<Tried> {
    for (const trial of tried.grade.problem ? smallerTrials(tried.trial) : []) {
      if (this.#results.get(trial.id)?.problem === false) continue;
      const smaller = await this.#runner.try(trial, tried.baseline);
      if (smaller.grade.problem) return smaller;
    }
    return tried;
  }

  /** A command that fails twice under a fault may be failing by itself: now and then, or ever since some trial broke it. */
  async #checkCommand(timeoutMs: number): Promise<void> {
    const runner = this.#runner;
    const result = ({ trial }: Failure): TrialResult => this.#results.get(trial.id)!;
    const blamed = (): Failure[] => runner.failures.filter((failure) => result(failure).problem);
    const excuse = (failure: Failure): unknown => this.#results.set(failure.trial.id, asFlaky(result(failure)));
    const sincePass = blamed().filter((failure) => !runner.hasPassedSince(failure));
    if (sincePass.length > 0) {
      const control = await observe(this.#subject, configText(this.#options.config, [], []), { atMs: timeoutMs });
      if (!passed(control)) {
        sincePass.forEach(excuse);
        this.#notes.push(
          "By the end the command failed with no fault too, so its last failures count as flaky. It is flaky by " +
            "itself, or a trial left state behind, such as a half-made record upstream.",
        );
        return;
      }
    }
    if (!runner.isFlaky) return;
    const cause = this.#notes.includes(CROWDED) ? "The" : "The command is flaky: the";
    this.#notes.push(`${cause} same run gave different results. So a failure had to come six times.`);
    for (const failure of blamed().filter((one) => result(one).outcome === "failed")) {
      if (!await runner.comesAgain(result(failure), failure.baseline, 4)) excuse(failure);
    }
  }
}
