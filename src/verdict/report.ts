import type { Verdict } from "../api.ts";
import { findings } from "./findings.ts";
import { ruleCounts } from "../rules/tallies.ts";
import type { Snapshot } from "../store/snapshot.ts";

/** Grades the client by the snapshot's log, and warns where a pass would prove nothing. */
export function verdictOf({ info, config, ruleSet, log }: Snapshot, counts: Float64Array): Verdict {
  const records = log.after();
  const skipped = records.filter(({ version }) => version === info.version).flatMap(({ results }) => results).filter((
    { reason },
  ) => reason);
  const reasons = new Map(skipped.map(({ rule, reason }) => [rule, reason]));
  const warnings: string[] = [];
  if (records.length === 0) warnings.push("the journal is empty, so there is nothing to judge");
  if (log.dropped() > 0) {
    warnings.push(`the journal is too short: ${log.dropped()} older entries were dropped unjudged`);
  }
  if (config.enabled === false) warnings.push("every rule is switched off, by enabled: false");
  else {
    for (const [index, { id, rule }] of ruleSet.rules.entries()) {
      const { matched, fired } = ruleCounts(counts, index);
      if (rule.enabled === false || fired > 0) continue;
      const why = reasons.has(id) ? `, but ${reasons.get(id)}` : "";
      warnings.push(
        `${id} never fired: ${matched === 0 ? "no request" : `${matched} of the requests`} reached it${why}`,
      );
    }
  }
  const found = findings(records);
  return { ok: found.length === 0, findings: found, warnings };
}
