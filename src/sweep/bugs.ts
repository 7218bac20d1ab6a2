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

/** Where so many callers of one line or client go wrong in one way, the cause is in what they share. */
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

/** A helper that calls many endpoints says little by itself, so its caller is shown too, unless that wraps other calls as well. */
function sourcesIn(trials: readonly TrialResult[], sources: Sources): SourceOf {
  const calls = trials.flatMap(({ faults }) => faults.map(({ call }) => call));
  const bySite = groupBy(calls, ({ occurrences }) => sitesOf(occurrences[0].record)[0]);
  const byCaller = groupBy(calls.map(({ occurrences }) => sitesOf(occurrences[0].record)), (sites) => sites[1]);
  return ({ sites: [site, caller], errorSite }) => {
    const isHelper = new Set(bySite.get(site)?.map(({ endpoint }) => endpoint)).size > 1;
    const isWrapper = byCaller.get(caller)?.some(([inner]) => inner !== site);
    const second = errorSite ?? (isHelper && !isWrapper ? caller : undefined);
    return [site, second].flatMap((one) => one && sources.excerptAt(one) || []);
  };
}

function byCause(showings: readonly Showing[], accepted: boolean, sourceOf: SourceOf): Bug[] {
  const bySite = groupBy(showings, ({ sign }) => sign.siteId);
  const shared = new Set([...bySite].filter(([, own]) => haveOneCause(own)).map(([id]) => id));
  const causes = groupBy([...bySite.values()].flat(), ({ sign }) => shared.has(sign.siteId) ? sign.siteId : sign.id);
  return [...causes].map(([id, own]) => bugOf(id, own, accepted, sourceOf))
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

/** Requests that differ only in their endpoint run through the same code. */
function haveOneCause(atSite: readonly Showing[]): boolean {
  const count = (pick: (sign: Shown) => string): number => new Set(atSite.map(({ sign }) => pick(sign))).size;
  const ids = count(({ id }) => id);
  return ids >= CALLERS_OF_ONE_CAUSE || ids > 1 && count(({ sites }) => sites.join()) === 1;
}

function bugOf(id: string, showings: readonly Showing[], accepted: boolean, sourceOf: SourceOf): Bug {
  const [{ sign: { kind, headline, details: own, fix, client, sites: [site = null, ...callers] } }] = showings;
  const each = (pick: (showing: Showing) => string | never[]): string[] => [...new Set(showings.flatMap(pick))];
  const others = client ? each(({ sign }) => sign.sites[0]).slice(1) : [];
  const shared = `The same goes for ${others.join(", ")}. All call ${client}, so one setting there may mend them.`;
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
