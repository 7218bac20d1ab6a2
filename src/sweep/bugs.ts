// One cause is one entry, however many faults, tests or endpoints show it.
import { groupBy } from "../base/group_by.ts";
import type { Acceptor } from "./accept.ts";
import { EXPLANATIONS } from "./explanations.ts";
import { KINDS } from "./kinds.ts";
import { sitesOf } from "./plan/callers.ts";
import type { Bug, Report } from "./report_schema.ts";
import type { Sources } from "./sources.ts";
import type { TrialResult } from "./trials/result.ts";
import { regraded, type Shown } from "./trials/shown.ts";

/** Where so many callers of one line or SDK go wrong in one way, the cause is in what they share. */
const CALLERS_OF_ONE_CAUSE = 3;

interface Showing {
  trial: TrialResult;
  sign: Shown;
}

export function groupBugs(
  trials: readonly TrialResult[],
  isAccepted: Acceptor,
  sources: Sources,
): Pick<Report, "bugs" | "advice" | "accepted"> {
  const all = trials.flatMap((trial) => trial.signs.map((sign) => ({ trial, sign })));
  const bugs = all.filter(({ sign }) => sign.level === "bug");
  // Weak evidence of a known bug is no news.
  const known = new Set(bugs.map(({ sign }) => sign.id));
  const advice = all.filter(({ sign }) => sign.level === "advice" && !known.has(regraded(sign, { level: "bug" }).id));
  const [counting, advising] = [bugs, advice].map((showings) => showings.filter(({ sign }) => !isAccepted(sign)));
  const sourceOf = sourcesIn(trials, sources);
  return {
    bugs: byCause(counting, false, sourceOf),
    advice: byCause(advising, false, sourceOf),
    accepted: byCause([...bugs, ...advice].filter(({ sign }) => isAccepted(sign)), true, sourceOf),
  };
}

type SourceOf = (sign: Shown) => Bug["source"];

/** A helper that calls many endpoints says little by itself, so its caller is shown too. */
function sourcesIn(trials: readonly TrialResult[], sources: Sources): SourceOf {
  const calls = trials.flatMap(({ faults }) => faults.map(({ call }) => call));
  const bySite = groupBy(calls, ({ occurrences }) => sitesOf(occurrences[0].record)[0]);
  return ({ sites: [site, caller], errorSite }) => {
    const isHelper = new Set(bySite.get(site)?.map(({ endpoint }) => endpoint)).size > 1;
    const second = errorSite ?? (isHelper ? caller : undefined);
    return [site, second].flatMap((one) => one && sources.excerptAt(one) || []);
  };
}

function byCause(showings: readonly Showing[], accepted: boolean, sourceOf: SourceOf): Bug[] {
  const bySite = groupBy(showings, ({ sign }) => sign.siteId);
  const shared = new Set(
    [...bySite].filter(([, own]) => new Set(own.map(({ sign }) => sign.id)).size >= CALLERS_OF_ONE_CAUSE).map(([id]) =>
      id
    ),
  );
  const causes = groupBy([...bySite.values()].flat(), ({ sign }) => shared.has(sign.siteId) ? sign.siteId : sign.id);
  return [...causes].map(([id, own]) => bugOf(id, own, accepted, sourceOf))
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function bugOf(id: string, showings: readonly Showing[], accepted: boolean, sourceOf: SourceOf): Bug {
  const [{ sign: { kind, headline, details: own, fix, sdk, sites: [site = null, ...callers] } }] = showings;
  const each = (pick: (showing: Showing) => string | never[]): string[] => [...new Set(showings.flatMap(pick))];
  const others = sdk ? each(({ sign }) => sign.sites[0]).slice(1) : [];
  const shared = `The same goes for ${others.join(", ")}. All call ${sdk}, so one setting of its client may mend them.`;
  const details = others.length > 0 ? [...own, shared] : own;
  return {
    ...{ id, kind, headline, effect: EXPLANATIONS[kind].effect, details, fix, site, callers: [...new Set(callers)] },
    source: sourceOf(showings[0].sign),
    endpoints: each(({ sign }) => sign.endpoint),
    tests: each(({ trial }) => trial.test.id ?? []),
    trials: each(({ trial }) => trial.id),
    accepted,
  };
}
