// What a pass would not prove.
import { plural } from "../../base/words.ts";
import { ruleCounts } from "../../rules/rule_set/tallies.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Judge } from "./judge.ts";
import type { Unjudged } from "./unjudged.ts";

const WAYS_IN = "; a request joins a lane by its URL, its header or its cookie, " +
  "and by default a page sends no cookie to another origin";

export function trafficWarnings({ requests, tested }: Pick<Judge, "requests" | "tested">, lane: string): string[] {
  if (requests === 0) return [`the journal is empty, so there is nothing to judge${lane && WAYS_IN}`];
  return tested === 0 ? ["no request reached the upstream or met a fault, so nothing was tested"] : [];
}

export function unjudgedWarnings({ unread, evicted, missed, crowded }: Unjudged): string[] {
  return [
    unread > 0 &&
    `${plural(unread, "failed request")} went unjudged: the body was too large to look at, or did not arrive`,
    evicted > 0 &&
    `${plural(evicted, "call")} went unjudged: so many failed at once that they were forgotten before a retry`,
    missed > 0 &&
    `${plural(missed, "request")} went unjudged: they were dropped from the shared journal before it was read`,
    crowded > 0 &&
    `${plural(crowded, "call")} had several callers, so one caller's attempts could not be counted or timed; ` +
      "give each caller its own key, cookie or lane",
  ].filter((warning) => warning !== false);
}

/** An instance that was lost before a lane was made, or its journal cleared, took none of that lane's traffic with it. */
export function lostInstanceWarnings(lostAt: number[], { info, log }: Snapshot): string[] {
  const since = Math.max(log.clearedAt, info.createdAt);
  const lost = lostAt.filter((at) => at > since).length;
  if (lost === 0) return [];
  return [
    `some traffic may be missing: ${plural(lost, "instance")} stopped storing it, killed or cut off from the store`,
  ];
}

/** `counts` are the snapshot's tallies over all instances. */
export function ruleWarnings({ info, config, ruleSet }: Snapshot, counts: Float64Array, judge: Judge): string[] {
  if (config.enabled === false) return ["every rule is switched off, by enabled: false"];
  return ruleSet.rules.flatMap(({ id, rule }, index) => {
    const { matched, fired } = ruleCounts(counts, index);
    if (rule.enabled === false || fired > 0) return [];
    const reason = judge.version === info.version && judge.skipped.get(id)?.reason;
    const reached = matched === 0 ? "no request" : `${matched} of the requests`;
    // Counts begin again with each version, while findings last.
    return `${id} never fired${info.version > 1 ? ` in version ${info.version}` : ""}: ${reached} reached it${
      reason ? `, but ${reason}` : ""
    }`;
  });
}
