// The report as a table of calls by faults, and in totals.
import { plural } from "../../base/words.ts";
import { subjectOf, testedBy } from "../plan/trial.ts";
import type { Kind } from "../kinds.ts";
import type { Bug, PlannedTrial, Report, ReportedTrial } from "../report_schema.ts";

export type Cell = ReportedTrial | "not tried" | undefined;

export interface Row {
  /** An endpoint, or one of its later calls. */
  label: string;
  site: string | null;
  /** For a fallback: the faults under which it appears. */
  after?: string;
  /** A fault that cannot apply has none. */
  cells: Partial<Record<string, Cell>>;
}

export function rowsOf({ endpoints, trials, notTriedPlans }: Report): Row[] {
  const rows = new Map(endpoints.map(({ id }) => [id, [] as Row[]]));
  const place = (trial: PlannedTrial, cell: Cell): void => {
    const [{ endpoint, fault, call = 1, exchange }, another] = testedBy(trial);
    if (another) return;
    const after = trial.id.split(" + ").slice(0, trial.revealing).join(" + ") || undefined;
    const label = exchange ? `${endpoint}, ${exchange}` : subjectOf(endpoint, call);
    const row = rows.get(endpoint)![call] ??= { label, site: trial.site, after, cells: {} };
    row.cells[fault] = cell;
  };
  for (const trial of trials) place(trial, trial);
  for (const trial of notTriedPlans) place(trial, "not tried");
  return [...rows.values()].flat();
}

/** The faults that some call could meet. */
export function columnsOf({ faults, trials, notTriedPlans }: Report): string[] {
  const used = new Set([...trials, ...notTriedPlans].map((trial) => testedBy(trial)[0].fault));
  return faults.filter((fault) => used.has(fault));
}

export function combinationsOf({ trials }: Report): ReportedTrial[] {
  return trials.filter((trial) => testedBy(trial).length > 1);
}

/** One word for one outcome, in every report. */
export function wordOf({ outcome, accepted }: ReportedTrial): string {
  if (accepted) return "known";
  return { survived: "ok", "not-reached": "missed", unnoticed: "silent", finding: "found" }[outcome as string] ??
    outcome;
}

/** The trial that a bug's headline is from, in the bug's words, since a trial may show several. */
export function trialOf({ trials: [first], headline, details, fix }: Bug, { trials }: Report): ReportedTrial {
  return { ...trials.find(({ id }) => id === first)!, headline, details, fix };
}

/** The headings of a trial's two timelines. */
export function timelineHeadings({ revealing }: ReportedTrial): [usual: string, tried: string] {
  return [revealing > 0 ? "Without the last fault" : "With no fault", "Under the fault"];
}

export function dateOf({ date }: Report): string {
  return `${date.slice(0, 16).replace("T", " ")} UTC`;
}

export function titleOf({ kind, site, endpoints }: Bug): string {
  return site ? `${kind} at ${site}` : `${kind} of ${endpoints[0]}`;
}

/** "It shows in 3 more trials, on 2 endpoints." */
export function reachOf({ trials, endpoints }: Bug): string | undefined {
  if (trials.length === 1) return undefined;
  const some = trials.slice(1, 4).join("; ") + (trials.length > 4 ? `; and ${trials.length - 4} more` : "");
  return `It also shows${
    endpoints.length > 1 ? `, on ${plural(endpoints.length, "endpoint")} in all,` : ""
  } under ${some}.`;
}

/** "2 bugs in 13 trials", and whatever keeps that from being the whole truth. */
export function totalsOf({ bugs, advice, accepted, trials, notTried, gaps }: Report): string {
  const count = (outcome: string): number => trials.filter((trial) => trial.outcome === outcome).length;
  const rest = Object.entries({
    [advice.length === 1 ? "piece of advice" : "pieces of advice"]: advice.length,
    accepted: accepted.length,
    flaky: count("flaky"),
    missed: count("not-reached"),
    "not tried": notTried.length,
  }).filter(([, n]) => n > 0).map(([what, n]) => `${n} ${what}`);
  const lead = count("not-reached") === trials.length
    ? "Nothing was tested"
    : bugs.length > 0
    ? plural(bugs.length, "bug")
    : "No bugs";
  const but = gaps.length > 0 && bugs.length === 0 ? ", but the sweep is incomplete" : "";
  return `${lead} in ${plural(trials.length, "trial")}${rest.length > 0 ? ` (${rest.join(", ")})` : ""}${but}.`;
}

export function kindsIn({ bugs, advice, accepted }: Report): Kind[] {
  return [...new Set([...bugs, ...advice, ...accepted].map(({ kind }) => kind))];
}
