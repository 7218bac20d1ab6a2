import { listed, plural } from "../../base/words.ts";
import type { Endpoint } from "../endpoints.ts";
import type { FaultName } from "../faults.ts";
import type { SweepResult, TrialResult } from "../result.ts";
import { injectionId, testedBy, type Trial } from "../trial.ts";

/** A sweep's result, and how to run one of its trials again. */
export interface Report extends SweepResult {
  command: string;
  replay(trial: TrialResult): string;
}

export interface Row {
  endpoint: Endpoint;
  /** For a fallback: the faults under which it appears. */
  after?: string;
  /** A fault that cannot apply has none. */
  cells: Partial<Record<FaultName, TrialResult | "not tried">>;
}

export function rowsOf({ endpoints, trials, notTried }: SweepResult): Row[] {
  const rows = new Map<Endpoint, Row>(endpoints.map((endpoint) => [endpoint, { endpoint, cells: {} }]));
  const place = (trial: Trial, cell: TrialResult | "not tried"): void => {
    const [{ endpoint, fault }, another] = testedBy(trial);
    if (another) return;
    const row = rows.get(endpoint)!;
    row.cells[fault] = cell;
    row.after = trial.faults.slice(0, trial.revealing).map(injectionId).join(" + ") || undefined;
  };
  for (const trial of trials) place(trial, trial);
  for (const trial of notTried) place(trial, "not tried");
  return [...rows.values()];
}

/** Trials that show one thing wrong, and a sentence for it. */
export interface Problem {
  headline: string;
  trials: TrialResult[];
}

/** The worst first. An endpoint that is never retried fails under most faults, and that is one thing to mend. */
export function problemsOf({ trials }: SweepResult): Problem[] {
  const groups = new Map<unknown, TrialResult[]>();
  const isMild = ({ outcome }: TrialResult): number => Number(outcome === "failed");
  for (const trial of trials.filter(({ problem }) => problem).sort((a, b) => isMild(a) - isMild(b))) {
    const key = trial.isUnretried && trial.faults.length === 1 ? trial.faults[0].endpoint : trial;
    groups.set(key, [...groups.get(key) ?? [], trial]);
  }
  return [...groups.values()].map((same) => {
    const faults = listed(...same.map(({ faults }) => faults[0].fault));
    const { headline, faults: [{ endpoint }] } = same[0];
    return { trials: same, headline: same.length > 1 ? `${endpoint.id} is not retried under ${faults}.` : headline };
  });
}

export function combinationsOf({ trials }: SweepResult): TrialResult[] {
  return trials.filter((trial) => testedBy(trial).length > 1);
}

/** "2 problems in 13 trials", and whatever keeps that from being the whole truth. */
export function totalsOf({ trials, notTried }: SweepResult): string {
  const count = (test: (trial: TrialResult) => boolean): number => trials.filter(test).length;
  const [problems, unreached] = [count(({ problem }) => problem), count(({ outcome }) => outcome === "not-reached")];
  const rest = Object.entries({
    accepted: count(({ accepted }) => accepted),
    flaky: count(({ outcome }) => outcome === "flaky"),
    "not reached": unreached,
    "not tried": notTried.length,
  }).filter(([, n]) => n > 0).map(([what, n]) => `${n} ${what}`);
  const lead = unreached === trials.length
    ? "Nothing was tested"
    : problems > 0
    ? plural(problems, "problem")
    : "No problems";
  return `${lead} in ${plural(trials.length, "trial")}${rest.length > 0 ? ` (${rest.join(", ")})` : ""}.`;
}
