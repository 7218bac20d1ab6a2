// One cause is one entry, however many faults, tests or endpoints show it.
import { groupBy } from "../base/group_by.ts";
import type { Acceptor } from "./accept.ts";
import { KINDS } from "./kinds.ts";
import type { Bug, Report } from "./report_schema.ts";
import type { TrialResult } from "./trials/result.ts";
import type { Shown } from "./trials/shown.ts";

/** Where so many callers of one line go wrong in one way, the cause is in that line. */
const CALLERS_OF_ONE_CAUSE = 3;

interface Showing {
  trial: TrialResult;
  sign: Shown;
}

export function groupBugs(
  trials: readonly TrialResult[],
  isAccepted: Acceptor,
): Pick<Report, "bugs" | "advice" | "accepted"> {
  const all = trials.flatMap((trial) => trial.signs.map((sign) => ({ trial, sign })));
  const bugs = all.filter(({ sign }) => sign.level === "bug");
  // Weak evidence of a known bug is no news.
  const known = new Set(bugs.map(({ sign }) => sign.id));
  const advice = all.filter(({ sign }) => sign.level === "advice" && !known.has(sign.id.replace(" (advice)", "")));
  const [counting, advising] = [bugs, advice].map((showings) => showings.filter(({ sign }) => !isAccepted(sign)));
  return {
    bugs: byCause(counting, false),
    advice: byCause(advising, false),
    accepted: byCause([...bugs, ...advice].filter(({ sign }) => isAccepted(sign)), true),
  };
}

function byCause(showings: readonly Showing[], accepted: boolean): Bug[] {
  return [...groupBy(showings, ({ sign }) => sign.siteId)].flatMap(([siteId, atSite]) => {
    const byId = groupBy(atSite, ({ sign }) => sign.id);
    const causes = byId.size >= CALLERS_OF_ONE_CAUSE ? new Map([[siteId, atSite]]) : byId;
    return [...causes].map(([id, own]) => bugOf(id, own, accepted));
  }).sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function bugOf(id: string, showings: readonly Showing[], accepted: boolean): Bug {
  const [{ sign: { kind, headline, details, fix, sites: [site = null, ...callers] } }] = showings;
  const each = (pick: (showing: Showing) => string | never[]): string[] => [...new Set(showings.flatMap(pick))];
  return {
    ...{ id, kind, headline, details, fix, site, callers: [...new Set(callers)] },
    endpoints: each(({ sign }) => sign.endpoint),
    tests: each(({ trial }) => trial.test.id ?? []),
    trials: each(({ trial }) => trial.id),
    accepted,
  };
}
