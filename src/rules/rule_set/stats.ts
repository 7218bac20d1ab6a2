import type { Stats } from "../../base/api.ts";
import type { RuleSet } from "./compile.ts";
import { describeRule } from "./describe.ts";
import { ruleCounts } from "./tallies.ts";

/** `counts` are a version's tallies over all instances. */
export function statsOf(version: number, { rules }: RuleSet, counts: Float64Array): Stats {
  const summaries = rules.map((rule, index) => ({ ...describeRule(rule), ...ruleCounts(counts, index) }));
  return { version, requests: counts[0], rules: summaries };
}
