import process from "node:process";
import { plural } from "../base/words.ts";
import type { Pattern } from "../rules/matching/pattern.ts";
import { asSentence, idleServices } from "../run/advice.ts";
import type { SweepFault } from "./faults/fault.ts";
import { type Observation, resultOf } from "./observation.ts";
import { sitesOf } from "./plan/callers.ts";
import { Calls, type Occurrence, type SweptCall } from "./plan/calls.ts";
import type { Changes } from "./plan/changes.ts";
import { type CleanRunOptions, type CleanRuns, cleanRuns, whyNoCalls } from "./plan/clean_runs.ts";
import { clientMocksIn } from "./plan/client_mocks.ts";
import { randomTrials } from "./plan/combinations.ts";
import { type Endpoint, Endpoints } from "./plan/endpoints.ts";
import { groupHints } from "./plan/group_hints.ts";
import { HeldBack } from "./plan/held_back.ts";
import { callsLeftAlone, cleanRunNotes, leftOutTests, type NotSwept, notSweptLines } from "./plan/not_swept.ts";
import { isInShard, type Shard } from "./plan/shard.ts";
import { sightingsIn } from "./plan/sightings.ts";
import { planTrials, type Trial } from "./plan/trial.ts";
import type { RemoteCalls } from "./runners/remote_calls.ts";
import type { TestRunner } from "./runners/runner.ts";
import { Secrets } from "./secrets.ts";
import { fileOf, Sources } from "./sources.ts";
import { trialsInOtherTests } from "./trials/blind_tests.ts";
import { Fallbacks } from "./trials/fallbacks.ts";
import { laterCallNotes } from "./trials/later_calls.ts";
import type { TrialResult } from "./trials/result.ts";
import { Runs } from "./trials/runs.ts";
import { limitsFor } from "./trials/sharing.ts";
import { SoloTests } from "./trials/solo_tests.ts";
import { type TrialFiles, TrialRunner } from "./trials/trial_runner.ts";
import { type TrialListener, Trials } from "./trials/trials.ts";
import { Unsweepable } from "./unsweepable.ts";

export interface SweepOptions extends CleanRunOptions {
  /** The project's folder. */
  root: string;
  faults: readonly SweepFault[];
  /** At least so many of each endpoint's different calls meet each fault. */
  calls: number;
  /** Routes whose paths are one endpoint. */
  groups: readonly Pattern[];
  /** Whether an endpoint is to be swept. */
  only(endpoint: Endpoint): boolean;
  remote: RemoteCalls;
  changes?: Changes;
  shard?: Shard;
  /** The most faults that are stacked to reach fallbacks. */
  depth: number;
  random: number;
  jobs?: number;
  budgetMs?: number;
  files: TrialFiles;
  listener: TrialListener;
}

export interface SweepResult {
  faults: readonly SweepFault[];
  /** Those that it was asked to sweep. */
  endpoints: Endpoint[];
  /** All that the command was seen to call. */
  called: Endpoint[];
  /** The test runners that the probes found, and how many tests those ran. */
  runners: string[];
  tests: number;
  /** In the order of the plan. */
  trials: TrialResult[];
  notTried: Trial[];
  notSwept: NotSwept[];
  /** What limits the sweep's worth. */
  notes: string[];
  /** Why it did not do its job, if it did not. */
  gaps: string[];
}

const OBSTRUCTED =
  "State that a run left behind kept later trials from their faults. Have the tests clean up when they fail.";

/** Finds what breaks tests that pass: discover their calls, plan, try, follow fallbacks, combine, try recovery, and check on the tests themselves. */
export class Sweep {
  readonly secrets: Secrets = new Secrets();
  readonly #runner: HeldBack;
  readonly #options: SweepOptions;
  readonly #endpoints: Endpoints;
  readonly #calls: Calls;
  readonly #sources: Sources;
  readonly #chosen = new Set<Endpoint>();
  readonly #notSwept: NotSwept[] = [];
  readonly #notes: string[] = [];
  /** The services that got a request in any run. */
  readonly #services = new Set<string | null>();
  #clean?: CleanRuns;
  #solo?: SoloTests;
  #trials?: Trials;

  constructor(runner: TestRunner, options: SweepOptions) {
    const counting: TestRunner = {
      run: async (request) => {
        const run = await runner.run(request);
        for (const { service } of run.records) this.#services.add(service);
        return run;
      },
    };
    this.#runner = new HeldBack(counting, options.remote);
    this.#options = options;
    this.#endpoints = new Endpoints(options.config.services, options.groups, this.secrets);
    this.#calls = new Calls(this.#endpoints, options.calls);
    this.#sources = new Sources(options.root);
    this.secrets.learn([], process.env);
  }

  /** As far as it has got, also if `run` has rejected. Nothing before it has a plan. */
  get result(): SweepResult | undefined {
    if (!this.#trials) return undefined;
    const { done, notTried, notes, isObstructed } = this.#trials;
    const { runners, tests } = this.#clean!.first;
    return {
      faults: this.#options.faults,
      endpoints: this.#endpoints.all.filter((endpoint) => this.#chosen.has(endpoint)),
      called: this.#endpoints.all,
      runners,
      tests: tests.length,
      trials: done,
      notTried,
      notSwept: [...this.#solo!.notSwept, ...this.#notSwept],
      notes: [...this.#notes, ...notes, ...laterCallNotes(done, this.#endpoints)],
      gaps: [
        ...this.#options.tests ? [] : idleServices(this.#options.config, this.#services).map(asSentence),
        ...isObstructed ? [OBSTRUCTED] : [],
      ],
    };
  }

  /** Rejects with `Unsweepable`, or as the runner does. */
  async run(): Promise<void> {
    const { config, faults, depth, jobs, timeoutMs, budgetMs = Infinity, files, listener } = this.#options;
    const runs = new Runs(this.#runner, limitsFor(jobs), performance.now() + budgetMs);
    const [endpoints, calls, { secrets }] = [this.#endpoints, this.#calls, this];

    listener.say("Running the tests with no fault, to find their calls.");
    const clean = this.#clean = await cleanRuns(this.#runner, this.#options);
    let level = this.#plan(this.#discover(clean), clean.first);

    const solo = this.#solo = new SoloTests(runs, {
      config,
      clean,
      endpoints,
      calls,
      sources: this.#sources,
      timeoutMs,
      hasJobs: jobs !== undefined,
    });
    const names = { endpoints, calls, sources: this.#sources };
    const runner = new TrialRunner(runs, {
      ...names,
      config,
      solo,
      secrets,
      files,
      commandMs: clean.first.durationMs,
    });
    const trials = this.#trials = new Trials(runner, runs, faults, listener);
    const fallbacks = new Fallbacks({ endpoints, calls, solo, runner });
    for (let stacked = 1; level.length > 0; stacked++) {
      await trials.tryAll(level, stacked < depth ? fallbacks : undefined);
      level = stacked === 1 ? trialsInOtherTests(trials.done, calls) : [];
      const planFallbacks = async (): Promise<void> => {
        for await (const { calls, under } of fallbacks.reveal()) {
          level.push(...planTrials(this.#choose(calls), faults, under.faults));
        }
      };
      await runs.all([planFallbacks()]);
    }
    await trials.tryRecoveries(names);
    await trials.tryCombinations(this.#combinations(trials.done));
    await trials.checkTests();
    if (runs.ranOut && trials.notTried.length === 0) this.#notes.push("The budget ran out before the last checks.");
    else if (runs.ranOut) {
      this.#notes.push(`The budget ran out, with ${plural(trials.notTried.length, "trial")} not tried.`);
    }
  }

  /** The calls that the project's code makes in tests that pass. */
  #discover(clean: CleanRuns): SweptCall[] {
    const [{ first, second }, { root }] = [clean, this.#options];
    this.secrets.learn([...first.records, ...second.records]);
    const leftOut = new Map([...leftOutTests(clean), ...this.#runner.tests]);
    this.#notSwept.push(
      ...leftOut.values(),
      ...callsLeftAlone(first),
      ...clientMocksIn(first, root, this.#sources),
    );
    this.#notes.push(...cleanRunNotes(clean));
    const [seen, again] = [first, second].map((run) => sightingsIn(run).filter(({ test }) => !leftOut.has(test)));
    this.#endpoints.learn([seen.map(({ record }) => record), again.map(({ record }) => record)]);
    const found = this.#calls.learn(seen);
    if (found.length > 0) return found;
    throw new Unsweepable(
      [...whyNoCalls(first, this.#options.config), ...notSweptLines(this.#notSwept), ...first.notes].join("\n"),
    );
  }

  #plan(found: readonly SweptCall[], first: Observation): Trial[] {
    const { faults, only, changes, shard, listener } = this.#options;
    if (planTrials(found.filter(({ endpoint }) => only(endpoint)), faults).length === 0) {
      const list = this.#endpoints.all.slice(0, 20).map(({ id }) => `  ${id}`);
      throw new Unsweepable(
        ["--only and --faults leave nothing to try. The command's endpoints are:", ...list].join("\n"),
      );
    }
    const isChanged = ({ test, record }: Occurrence): boolean => {
      const files = sitesOf(record).map(fileOf);
      return !changes ||
        changes.reach(files.length > 0 && test !== null ? [...files, resultOf(first, test)!.file] : files);
    };
    const changed = found.map((call) => ({ ...call, occurrences: call.occurrences.filter(isChanged) }))
      .filter(({ occurrences }) => occurrences.length > 0);
    const own = changed.filter((call) => !shard || isInShard(call, shard));
    const share = (part: readonly unknown[], whole: readonly unknown[]): string =>
      `${part.length} of ${plural(whole.length, "call")}`;
    if (changes) this.#notes.push(`--since leaves ${share(changed, found)}: those that reach a changed file.`);
    if (shard) this.#notes.push(`This is shard ${shard.index} of ${shard.count}, with ${share(own, changed)}.`);
    const chosen = this.#choose(own);
    const trials = planTrials(chosen, faults);
    const tests = first.tests.length > 0
      ? `${plural(first.tests.length, "test")} (${first.runners.join(", ")})`
      : "The command";
    listener.say(
      `${tests}: ${plural(chosen.length, "call")} to ${plural(this.#chosen.size, "endpoint")}, in ${
        plural(trials.length, "trial")
      }.`,
    );
    for (const hint of groupHints(chosen)) listener.say(hint);
    return trials;
  }

  #choose(calls: readonly SweptCall[]): SweptCall[] {
    const chosen = calls.filter(({ endpoint }) => this.#options.only(endpoint));
    for (const { endpoint } of chosen) this.#chosen.add(endpoint);
    return chosen;
  }

  /** Combines only faults that a test survived one at a time, since any other would explain a failure by itself. */
  #combinations(results: readonly TrialResult[]): Trial[] {
    const { random, config } = this.#options;
    const survived = results.filter(({ faults, outcome }) => faults.length === 1 && outcome === "survived");
    const trials = randomTrials(
      survived.map(({ faults, test }) => ({ ...faults[0], test: test.id })),
      random,
      config.seed ?? 1,
    );
    if (trials.length < random) {
      this.#notes.push(`The faults that the tests survived make only ${plural(trials.length, "combination")}.`);
    }
    return trials;
  }
}
