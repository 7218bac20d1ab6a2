// How other views lead to a rule.
import { signal } from "@preact/signals";
import { outline, type RuleGroup, type WrittenRule } from "../config/outline.ts";
import type { Values } from "../config/values.ts";
import { beginForm, type FormStart } from "../form/lifecycle.ts";
import { attempt } from "../state/notice.ts";
import { go } from "../state/place.ts";
import { catalog } from "../state/proxy.ts";

export interface RuleFormStart extends FormStart {
  route: string | null;
  /** None for a new rule. */
  rule?: WrittenRule;
  /** The conditions that a new rule starts with. */
  when?: Values;
  groups: RuleGroup[];
}

export const ruleForm = signal<RuleFormStart>();
export const ruleToFocus = signal<string>();

export function openRuleForm(start: Pick<RuleFormStart, "route" | "rule" | "when">): Promise<void> {
  return attempt(async () => {
    const begun = await beginForm();
    ruleForm.value = { ...start, ...begun, groups: outline(begun.from.text, catalog.value!) };
  });
}

export function showRule(id: string): void {
  ruleToFocus.value = id;
  go("rules");
}
