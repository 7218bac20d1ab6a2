// One cause is one entry, however many faults, tests or endpoints show it.
import type { Acceptor } from "./accept.ts";
import { KINDS } from "./checks/list.ts";
import type { Bug, Report } from "./report_schema.ts";
import type { Shown, TrialResult } from "./trials/result.ts";

type Showing = [trial: TrialResult, sign: Shown];

export function groupBugs(
  trials: readonly TrialResult[],
  isAccepted: Acceptor,
): Pick<Report, "bugs" | "advice" | "accepted"> {
  const byCause = new Map<string, Showing[]>();
  for (const trial of trials) {
    for (const sign of trial.signs) {
      if (!byCause.has(sign.cause)) byCause.set(sign.cause, []);
      byCause.get(sign.cause)!.push([trial, sign]);
    }
  }
  const rank = ([[, { kind }]]: Showing[]): number => KINDS.indexOf(kind);
  const lists = { bugs: [] as Bug[], advice: [] as Bug[], accepted: [] as Bug[] };
  const uses = new Map<string, number>();
  for (const showings of [...byCause.values()].sort((a, b) => rank(a) - rank(b))) {
    const counting = showings.filter(([trial]) => !isAccepted(trial));
    const bug = bugOf(counting.length > 0 ? counting : showings, counting.length === 0);
    const use = uses.set(bug.id, (uses.get(bug.id) ?? 0) + 1).get(bug.id)!;
    const list = bug.accepted ? lists.accepted : showings[0][1].level === "bug" ? lists.bugs : lists.advice;
    list.push(use > 1 ? { ...bug, id: `${bug.id} (${use})` } : bug);
  }
  return lists;
}

function bugOf(showings: readonly Showing[], accepted: boolean): Bug {
  const [[, { kind, headline, fix, endpoint, sites: [site = null, ...callers] }]] = showings;
  const each = (pick: (showing: Showing) => string | never[]): string[] => [...new Set(showings.flatMap(pick))];
  return {
    id: `${kind} ${endpoint}${site ? ` in ${site.replace(/:\d+$/, "")}` : ""}`,
    ...{ kind, headline, fix, site, callers: [...new Set(callers)] },
    endpoints: each(([, sign]) => sign.endpoint),
    tests: each(([trial]) => trial.test.id ?? []),
    trials: each(([trial]) => trial.id),
    accepted,
  };
}
