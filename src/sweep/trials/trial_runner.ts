import type { Config } from "../../rules/config/schema.ts";
import { compileVerdict, type VerdictRules } from "../../rules/rule_set/verdict_rules.ts";
import { idInRound } from "../../run/origins/rounds.ts";
import { grade } from "../checks/grade.ts";
import { type Screenshots, screenshotsOf } from "../checks/pages.ts";
import { focus, type TestRun } from "../observation.ts";
import { copiesOf } from "../plan/copies.ts";
import type { Aimed, Trial } from "../plan/trial.ts";
import { cleanConfig, trialConfig } from "../plan/trial_config.ts";
import type { RunRequest } from "../runners/runner.ts";
import type { Secrets } from "../secrets.ts";
import { deadlineFor, patientLimit, type Timed } from "./deadline.ts";
import { watchingFor } from "./page_time.ts";
import { resultFrom, type TrialResult } from "./result.ts";
import type { Place, Runs } from "./runs.ts";
import { ALONE } from "./scheduler.ts";
import type { Names } from "./shown.ts";
import type { Placement, SoloTest } from "./placement.ts";
import type { SoloTests } from "./solo_tests.ts";
import { lendLines } from "./test_ends.ts";

/** Keeps a trial's config and the command's output, and gives their paths. */
export interface TrialFiles {
  pathsOf(trial: Trial): Pick<TrialResult, "config" | "log">;
  keep(trial: Trial, config: string, output: string): void;
  screenshotPathsOf(trial: Trial): Screenshots;
  /** Takes them in base64. */
  keepScreenshots(trial: Trial, pictures: Screenshots): void;
}

export interface Attempt extends Pick<Place, "priority" | "isOwed"> {
  isAlone?: boolean;
  /** Whether it has to go through the user's own command, with no shortcut. */
  isFresh?: boolean;
  /** Whether it waits longer than usual for a client whose timeout is unknown. */
  isPatient?: boolean;
  /** Whether its files replace those that an earlier run left. By default they do. */
  keeps?(result: TrialResult): boolean;
  /** Is shown the run, of which the result keeps little. */
  inspect?(run: TestRun, result: TrialResult): void;
}

export interface Tried extends TrialResult {
  isCrowded: boolean;
  hasStrayed: boolean;
  /** Whether the rule of `--check` could judge it. */
  wasChecked: boolean;
}

/** How many times a test runs in one process, and in which of those, from 1, every attempt at its call meets the fault. */
export interface Rounds {
  count: number;
  faulted: readonly number[];
}

interface Settings extends Names {
  config: Config;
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
  readonly #rules: VerdictRules;
  readonly #lastPass = new Map<SoloTest["id"], number>();

  constructor(runs: Runs, settings: Settings) {
    this.#runs = runs;
    this.#settings = settings;
    this.#rules = compileVerdict(settings.config.verdict ?? {});
  }

  /** Gives nothing if no test can be found for one of its calls. */
  async try({ id, faults, revealing }: Trial, attempt: Attempt): Promise<Tried | undefined> {
    const { endpoints, sources, secrets, files } = this.#settings;
    const trial = { id, faults, revealing };
    const placements = await this.#place(trial, attempt);
    if (!placements) return undefined;
    // Each wait is long, and the same lines wait in the same way.
    if (placements.at(-1)!.isRepeat && faults.at(-1)!.fault.wait === "timeout") return undefined;
    const { test } = placements.at(-1)!;
    // Not before its turn, since all of a sweep's trials wait for theirs at once.
    const config = (): string => this.#configOf(aimedAt(trial, placements), test.id ?? undefined);
    const holds = faults.length === 1 && faults[0].fault.wait === "timeout";
    const watching = watchingFor(test, placements.at(-1)!.sample);
    const ran = faults[0].call.end && this.#settings.solo.ends.takeRun(config()) ||
      await this.#start(test, attempt, holds, () => ({ config: config(), watching }));
    const run = focus(ran.run, test.id, test.exitCode);
    lendLines(aimedAt(trial, placements).faults, run);
    if (run.passed) this.#lastPass.set(test.id, this.ended);
    this.ended++;
    secrets.learn(run.records.filter((record) => !endpoints.of(record)));
    const given = {
      trial: aimedAt(trial, placements),
      run,
      baseline: test.baseline,
      endpoints,
      sources,
      rules: this.#rules,
    };
    const graded = grade(given);
    const pictures = screenshotsOf({ ...given, hits: graded.hits });
    const result = {
      ...trial,
      screenshots: pictures && files.screenshotPathsOf(trial),
      ...resultFrom({ ...given, hits: graded.hits }, graded, this.#settings, (text) => secrets.hide(text)),
      ...files.pathsOf(trial),
      ...{
        test,
        isCrowded: ran.isCrowded,
        hasStrayed: graded.hasStrayed ?? false,
        wasChecked: run.check !== undefined,
      },
    };
    if (attempt.keeps?.(result) ?? true) {
      files.keep(trial, config(), run.output);
      if (pictures) files.keepScreenshots(trial, pictures);
    }
    attempt.inspect?.(run, result);
    return result;
  }

  /** Runs a trial's test several times in one process. `keep` makes that the trial's replay. */
  async tryRounds(
    tried: TrialResult,
    { count, faulted }: Rounds,
    attempt: Attempt,
  ): Promise<{ trial: Trial<Aimed>; rounds: TestRun[]; keep(): void }> {
    const { config: own, files } = this.#settings;
    const { test } = tried;
    const trial = aimedAt(tried, (await this.#place(tried, attempt))!);
    const lasting = trial.faults.map((aimed): Aimed => ({ ...aimed, fault: { ...aimed.fault, course: "lasts" } }));
    const idOf = (round: number): string => idInRound(test.id!, round);
    const config = faulted.length === 0
      ? cleanConfig(own)
      : this.#configOf({ ...trial, faults: lasting }, faulted.map(idOf));
    const ids = Array.from({ length: count }, (_, i) => idOf(i + 1));
    const last = { ...test, id: idOf(count), earlier: ids.slice(0, -1) };
    const { run } = await this.#start(last, attempt, false, () => ({ config, repeat: count }));
    const rounds = ids.map((id) => focus(run, id));
    lendLines(trial.faults, rounds[0]);
    return { trial, rounds, keep: () => files.keep(trial, config, run.output) };
  }

  /** Whether a test has passed since the count of runs stood at `ended`. */
  hasPassedSince({ id }: SoloTest, ended: number): boolean {
    return (this.#lastPass.get(id) ?? -1) >= ended;
  }

  /** Whether a test still passes with no fault. */
  async stillPasses(test: SoloTest): Promise<boolean> {
    const request = { config: cleanConfig(this.#settings.config), isClean: true };
    const { run } = await this.#start(test, { priority: 0, isOwed: true }, false, () => request);
    return focus(run, test.id, test.exitCode).passed;
  }

  async #place({ faults }: Trial, { priority }: Attempt): Promise<Placement[] | undefined> {
    const placements = await Promise.all(faults.map(({ call }) => this.#settings.solo.place(call, priority)));
    return placements.every((placement) => placement !== undefined) ? placements : undefined;
  }

  #configOf({ faults }: Trial<Aimed>, tests: string | string[] | undefined): string {
    const { config, endpoints, secrets } = this.#settings;
    const pattern = (id: string): string => secrets.hide(id, () => "*");
    return trialConfig(config, faults, typeof tests === "string" ? pattern(tests) : tests?.map(pattern), endpoints.all);
  }

  #start(
    test: SoloTest & Timed,
    { priority, isOwed, isAlone, isFresh, isPatient }: Attempt,
    holds: boolean,
    request: () => Pick<RunRequest, "config"> & Partial<RunRequest>,
  ): ReturnType<Runs["start"]> {
    const { tests, shortcut } = test.selection;
    const limit = isPatient ? patientLimit(test.limit) : test.limit;
    const startMs = limit.timeoutMs + (isFresh ? 3 * this.#settings.commandMs : 0);
    return this.#runs.start({ claim: isAlone ? ALONE : test.claim, priority, isOwed }, () => ({
      ...isFresh ? { tests } : { tests, shortcut },
      deadline: deadlineFor({ ...test, limit }, startMs, holds),
      isClean: false,
      ...request(),
    }));
  }
}

function aimedAt({ id, faults, revealing }: Trial, placements: readonly Placement[]): Trial<Aimed> {
  const aimed = faults.map((injection, i) => {
    const { sample, bytes, test: { records } } = placements[i];
    const at = records.indexOf(sample);
    return {
      ...injection,
      sample,
      bytes,
      before: records.slice(0, at),
      copies: copiesOf(sample, records.slice(at + 1)),
    };
  });
  return { id, revealing, faults: aimed };
}
