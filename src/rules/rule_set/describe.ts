import type { RuleSummary } from "../../base/api.ts";
import type { PlacedRule } from "../config/rule_list.ts";
import { listed } from "../../base/words.ts";
import { explainWhen } from "../conditions/list.ts";

/** A rule as people see it. The one sentence serves the dashboard, the stats and the summary of a run. */
export function describeRule({ id, path, route, rule, faults }: PlacedRule): RuleSummary {
  const reached = faults.findIndex(({ fault, options }) => fault.endsChain?.(options)) + 1 || faults.length;
  const does = listed(...faults.slice(0, reached).map(({ fault, options }) => fault.explain(options)));
  const unreached = listed(...faults.slice(reached).map(({ fault }) => fault.name));
  const conditions = rule.when && explainWhen(rule.when);
  return {
    id,
    route: route ?? null,
    index: Number(path.at(-1)),
    enabled: rule.enabled !== false,
    faults: faults.map(({ fault }) => fault.name),
    sentence: `${does.charAt(0).toUpperCase()}${does.slice(1)}${conditions ? ` (${conditions})` : ""}.` +
      (unreached && ` It never gets as far as ${unreached}.`),
  };
}
