import { listed, plural } from "../../base/words.ts";
import type { FaultName } from "../faults.ts";
import { isUnretried, type SweepResult, type TrialResult } from "../result.ts";
import { injectionId, subjectOf, testedBy, type Trial } from "../trial.ts";

/** A sweep's result, and how to run one of its trials again. */
export interface Report extends SweepResult {
  command: string;
  replay(trial: TrialResult): string;
}

export interface Row {
  /** An endpoint, or one of its later calls. */
  label: string;
  /** For a fallback: the faults under which it appears. */
  after?: string;
  /** A fault that cannot apply has none. */
  cells: Partial<Record<FaultName, TrialResult | "not tried">>;
}

export function rowsOf({ endpoints, trials, notTried }: SweepResult): Row[] {
  const rows = new Map(endpoints.map((endpoint) => [endpoint, [{ label: endpoint.id, cells: {} } as Row]]));
  const place = (trial: Trial, cell: TrialResult | "not tried"): void => {
    const [injection, another] = testedBy(trial);
    if (another) return;
    const row = rows.get(injection.endpoint)![injection.call - 1] ??= { label: subjectOf(injection), cells: {} };
    row.cells[injection.fault] = cell;
    row.after = trial.faults.slice(0, trial.revealing).map(injectionId).join(" + ") || undefined;
  };
  for (const trial of trials) place(trial, trial);
  for (const trial of notTried) place(trial, "not tried");
  return [...rows.values()].flat();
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
    const key = isUnretried(trial) && trial.faults.length === 1 ? subjectOf(trial.faults[0]) : trial;
    groups.set(key, [...groups.get(key) ?? [], trial]);
  }
  return [...groups].map(([subject, same]) => {
    const faults = listed(...same.map(({ faults }) => faults[0].fault));
    return {
      trials: same,
      headline: same.length > 1 ? `${subject} is not retried under ${faults}.` : same[0].headline,
    };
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
