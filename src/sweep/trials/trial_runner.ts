import type { Config } from "../../rules/config/schema.ts";
import { grade } from "../checks/grade.ts";
import { focus, type TestRun } from "../observation.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import type { Aimed, Trial } from "../plan/trial.ts";
import { cleanConfig, trialConfig } from "../plan/trial_config.ts";
import type { Secrets } from "../secrets.ts";
import { deadlineFor } from "./deadline.ts";
import { resultFrom, type TrialResult } from "./result.ts";
import type { Place, Runs } from "./runs.ts";
import { ALONE } from "./scheduler.ts";
import type { SoloTest, SoloTests } from "./solo_tests.ts";

/** Keeps a trial's config and the command's output, and gives their paths. */
export interface TrialFiles {
  pathsOf(trial: Trial): Pick<TrialResult, "config" | "log">;
  keep(trial: Trial, config: string, output: string): void;
}

export interface Attempt extends Pick<Place, "priority" | "isOwed"> {
  isAlone?: boolean;
  /** Whether it has to go through the user's own command, with no shortcut. */
  isFresh?: boolean;
  /** Whether it only repeats a run whose files are kept. */
  isRepeat?: boolean;
  /** Is shown the run, of which the result keeps little. */
  inspect?(run: TestRun, result: TrialResult): void;
}

export interface Tried extends TrialResult {
  passed: boolean;
  isCrowded: boolean;
  hasStrayed: boolean;
}

interface Settings {
  config: Config;
  endpoints: Endpoints;
  solo: SoloTests;
  secrets: Secrets;
  files: TrialFiles;
  /** What the whole command takes with no fault. */
  commandMs: number;
}

/** Runs one trial, and checks it. */
export class TrialRunner {
  /** How many runs have ended. */
  ended = 0;
  readonly #runs: Runs;
  readonly #settings: Settings;
  readonly #lastPass = new Map<SoloTest["id"], number>();

  constructor(runs: Runs, settings: Settings) {
    this.#runs = runs;
    this.#settings = settings;
  }

  /** Gives nothing if no test can be found for one of its calls. */
  async try(trial: Trial, attempt: Attempt): Promise<Tried | undefined> {
    const { config: own, endpoints, solo, secrets, files, commandMs } = this.#settings;
    const { priority, isOwed, isAlone, isFresh, isRepeat } = attempt;
    const placements = await Promise.all(trial.faults.map(({ call }) => solo.place(call, priority)));
    if (placements.includes(undefined)) return undefined;
    const { test } = placements.at(-1)!;
    // Not before its turn, since all of a sweep's trials wait for theirs at once.
    const aimed = (): Aimed[] =>
      trial.faults.map((injection, i) => {
        const { sample, test: { records } } = placements[i]!;
        return { ...injection, sample, before: records.slice(0, records.indexOf(sample)) };
      });
    const config = (): string =>
      trialConfig(own, aimed(), test.id === null ? undefined : secrets.hide(test.id, () => "*"), endpoints.all);
    const { tests, shortcut } = test.selection;
    const ran = await this.#runs.start({ claim: isAlone ? ALONE : test.claim, priority, isOwed }, () => ({
      config: config(),
      ...isFresh ? { tests } : { tests, shortcut },
      deadline: deadlineFor(test, test.limit.timeoutMs + (isFresh ? 3 * commandMs : 0)),
      isClean: false,
    }));
    const run = focus(ran.run, test.id, test.exitCode);
    if (run.passed) this.#lastPass.set(test.id, this.ended);
    this.ended++;
    secrets.learn(run.records.filter((record) => !endpoints.of(record)));
    const given = {
      trial: { ...trial, faults: aimed() },
      run,
      baseline: test.baseline,
      endpoints,
      expect: own.verdict?.expect ?? {},
    };
    const graded = grade(given);
    const result = {
      ...trial,
      ...resultFrom({ ...given, hits: graded.hits }, graded, (text) => secrets.hide(text)),
      ...files.pathsOf(trial),
      ...{ test, passed: run.passed, isCrowded: ran.isCrowded, hasStrayed: graded.hasStrayed ?? false },
    };
    if (!isRepeat) files.keep(trial, config(), run.output);
    attempt.inspect?.(run, result);
    return result;
  }

  /** Whether a test has passed in a run that ended after so many had. */
  hasPassedSince({ id }: SoloTest, ended: number): boolean {
    return (this.#lastPass.get(id) ?? -1) >= ended;
  }

  /** Whether a test still passes with no fault. */
  async stillPasses(test: SoloTest): Promise<boolean> {
    const request = { ...test.selection, config: cleanConfig(this.#settings.config), isClean: true };
    const place = { claim: test.claim, priority: 0, isOwed: true };
    const { run } = await this.#runs.start(place, () => ({ ...request, deadline: deadlineFor(test) }));
    return focus(run, test.id, test.exitCode).passed;
  }
}
