import type { Config } from "../rules/config/schema.ts";
import type { Baseline } from "./baseline.ts";
import { deadlineFor, type TimeLimit } from "./deadline.ts";
import { doubtOf } from "./doubts.ts";
import type { Endpoints } from "./endpoints.ts";
import { explain } from "./explain.ts";
import { type Grade, grade } from "./grade.ts";
import { type Observation, observe, passed, type Subject } from "./observe.ts";
import { errorsAmong, linesOf } from "./output.ts";
import type { TrialResult } from "./result.ts";
import { configText, type Trial } from "./trial.ts";

/** Keeps a trial's config and the command's output, and gives their paths. */
export type TrialFiles = (trial: Trial, config: string, output: string) => Pick<TrialResult, "config" | "log">;

export interface Tried {
  trial: Trial;
  baseline: Baseline;
  config: string;
  run: Observation;
  grade: Grade;
}

/** A confirmed problem that rests on nothing but the command's failing or not ending. */
export interface Failure extends Pick<Tried, "trial" | "baseline"> {
  /** How many runs had started by then. */
  at: number;
}

interface Settings {
  config: Config;
  limit: TimeLimit;
  endpoints: Endpoints;
  files: TrialFiles;
}

/** Runs trials, and runs a problem again before it is believed. */
export class Runner {
  started = 0;
  /** Whether the command has been seen to fail for no reason that a trial gave it. */
  isFlaky = false;
  readonly failures: Failure[] = [];
  readonly #subject: Subject;
  readonly #settings: Settings;
  #lastPass = 0;

  constructor(subject: Subject, settings: Settings) {
    this.#subject = subject;
    this.#settings = settings;
  }

  async try(trial: Trial, baseline: Baseline): Promise<Tried> {
    const { config: own, endpoints, limit } = this.#settings;
    const config = configText(own, trial.faults, endpoints.all);
    const number = ++this.started;
    const run = await observe(this.#subject, config, deadlineFor(limit, baseline));
    if (passed(run)) this.#lastPass = Math.max(this.#lastPass, number);
    const graded = grade(trial, run, baseline, endpoints, own.verdict?.expect ?? {});
    this.isFlaky ||= graded.outcome === "not-reached" && !graded.miss?.stray && baseline.passes && !passed(run);
    return { trial, baseline, config, run, grade: graded };
  }

  async confirm({ trial, baseline, config, run, grade: first }: Tried): Promise<TrialResult> {
    const { endpoints, files } = this.#settings;
    const { outcome, problem, findings } = first;
    const { exitCode, durationMs, output } = run;
    const newLines = baseline.newLinesIn(run);
    const lastLines = linesOf(output).slice(-20);
    const result = {
      ...trial,
      ...explain(trial, first, run, endpoints),
      doubt: problem ? undefined : doubtOf(trial, first, newLines),
      ...{ outcome, problem, accepted: false, findings, exitCode, durationMs },
      wasRetried: first.hits.length > 0 && first.hits.every(({ wasRetried }) => wasRetried),
      lastLines,
      errorLines: errorsAmong(newLines, lastLines),
    };
    const isConfirmed = !problem || await this.comesAgain(result, baseline);
    if (problem && isConfirmed && (outcome === "failed" || outcome === "hung")) {
      this.failures.push({ trial, baseline, at: this.started });
    }
    const whole = { ...result, ...files(trial, config, output) };
    return isConfirmed ? whole : asFlaky(whole);
  }

  async comesAgain(result: Trial & Pick<TrialResult, "outcome">, baseline: Baseline, times = 1): Promise<boolean> {
    for (let i = 0; i < times; i++) {
      const { grade: again, run } = await this.try(result, baseline);
      if (again.problem && again.outcome === result.outcome) continue;
      this.isFlaky ||= result.outcome === "failed" && passed(run);
      return false;
    }
    return true;
  }

  hasPassedSince({ at }: Failure): boolean {
    return this.#lastPass > at;
  }
}

export function asFlaky(result: TrialResult): TrialResult {
  const details = [`The first run showed this: ${result.headline}`];
  return {
    ...result,
    outcome: "flaky",
    problem: false,
    headline: "A problem did not come again.",
    details,
    fix: undefined,
    onReplay: undefined,
  };
}
