import type { Finding } from "../base/api.ts";
import type { Endpoint } from "./endpoints.ts";
import type { Explanation } from "./explain.ts";
import type { FaultName } from "./faults.ts";
import type { Outcome } from "./grade.ts";
import type { Trial } from "./trial.ts";

export interface TrialResult extends Trial, Explanation {
  outcome: Outcome;
  problem: boolean;
  /** It would be a problem, were it not accepted. */
  accepted: boolean;
  /** Whether each call that met a fault was made again. */
  wasRetried: boolean;
  /** A reason to look at it though it is no problem. */
  doubt?: string;
  findings: Finding[];
  exitCode: number;
  durationMs: number;
  /** The last lines of the command's output. */
  lastLines: string[];
  /** Lines about errors that it prints only under the fault. */
  errorLines: string[];
  /** Paths within the report's folder. */
  config: string;
  log: string;
}

export interface SweepResult {
  faults: readonly FaultName[];
  /** Those that it was asked to sweep. */
  endpoints: Endpoint[];
  /** All that the command was seen to call. */
  called: Endpoint[];
  /** In the order of the plan. */
  trials: TrialResult[];
  notTried: Trial[];
  /** What limits the sweep's worth. */
  notes: string[];
}

/** Whether all that is wrong is that the call was given up at once. */
export function isUnretried({ outcome, wasRetried }: TrialResult): boolean {
  return outcome === "failed" && !wasRetried;
}

/** Whether a trial shows neither that the command copes nor that it does not. */
export function isInconclusive({ outcome }: Pick<TrialResult, "outcome">): boolean {
  return outcome === "flaky" || outcome === "not-reached";
}
