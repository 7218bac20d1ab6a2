import { plural } from "../../base/words.ts";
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
