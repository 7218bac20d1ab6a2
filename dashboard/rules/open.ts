// How other views lead to a rule.
import { signal } from "@preact/signals";
import { outline, type RuleGroup, type WrittenRule } from "../config/outline.ts";
import { type Draft, startingPoint } from "../state/draft.ts";
import { attempt } from "../state/notice.ts";
import { go, lane } from "../state/place.ts";
import { catalog } from "../state/proxy.ts";

export interface RuleFormStart {
  route: string | null;
  /** None for a new rule. */
  rule?: WrittenRule;
  /** The config as it was when the form opened, so that a change made meanwhile is noticed. */
  from: Draft;
  groups: RuleGroup[];
  lane: string;
}

export const ruleForm = signal<RuleFormStart>();
export const spotlit = signal<string>();

export function openRuleForm(start: Pick<RuleFormStart, "route" | "rule">): Promise<void> {
  return attempt(async () => {
    if (!catalog.value) await catalog.refresh();
    const from = startingPoint();
    ruleForm.value = { ...start, from, groups: outline(from.text, catalog.value!), lane: lane.value };
  });
}

export function showRule(id: string): void {
  spotlit.value = id;
  go("rules");
}
