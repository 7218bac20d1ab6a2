import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { RuleSummary, Stats } from "../../src/base/api.ts";
import { withoutRule, withRule, withRuleMoved } from "../config/edits.ts";
import type { Problem } from "../config/issues.ts";
import { faultsOf, isEnabled, outline, titleOf, type WrittenRule } from "../config/outline.ts";
import { withMember } from "../config/values.ts";
import { Problems } from "../form/field.tsx";
import { Button, Switch } from "../parts/button.tsx";
import { count } from "../parts/format.ts";
import { quickEdit } from "../state/changes.ts";
import { showOnly } from "../state/journal.ts";
import { go } from "../state/place.ts";
import { catalog, running } from "../state/proxy.ts";
import { ruleFilter } from "../traffic/filter.ts";
import { openRuleForm, ruleToFocus } from "./open.ts";
import { WindowState } from "./time_windows.tsx";

interface Props {
  rule: WrittenRule;
  isLast: boolean;
  summary?: RuleSummary;
  /** None while this rule is not the one that runs. */
  counts?: Stats["rules"][number];
  isDrafted: boolean;
  problems: Problem[];
}

/** What stays the same about a rule when it is moved or switched. */
export function identityOf({ value }: WrittenRule): string {
  return JSON.stringify(value.name ?? withMember(value, "enabled", undefined));
}

export function Card({ rule, isLast, summary, counts, isDrafted, problems }: Props): VNode {
  const card = useRef<HTMLLIElement>(null);
  const faults = faultsOf(rule.value);
  const title = titleOf(rule.value);
  const enabled = isEnabled(rule.value);
  const approximated = running.value?.approximated.filter((item) => item.rule === summary?.id) ?? [];

  // The proxy's next summary is a moment behind each edit, and the card should not jump meanwhile.
  const meaning = JSON.stringify(withMember(rule.value, "enabled", undefined));
  const known = useRef({ meaning, sentence: "" });
  if (summary || known.current.meaning !== meaning) known.current = { meaning, sentence: summary?.sentence ?? "" };

  useEffect(() => {
    if (!summary || ruleToFocus.value !== summary.id) return;
    ruleToFocus.value = undefined;
    card.current?.focus();
  }, [summary?.id, ruleToFocus.value]);

  // An earlier click may have moved the rule by the time that this one has its turn.
  const edit = (what: string, change: (text: string, now: WrittenRule) => string): Promise<void> =>
    quickEdit(`“${title}” ${what}`, (text) => {
      const rules = outline(text, catalog.value!).find(({ route }) => route === rule.route)?.rules ?? [];
      const now = [rules[rule.index], ...rules].find((other) => other && identityOf(other) === identityOf(rule));
      if (!now) throw new Error(`“${title}” is no longer there.`);
      return change(text, now);
    });
  const flip = (on: boolean): unknown =>
    edit(
      on ? "is on" : "is off",
      (text, now) => withRule(text, now, now.route, withMember(now.value, "enabled", on ? undefined : false)),
    );
  const move = (by: number) => (): unknown => edit("moved", (text, now) => withRuleMoved(text, now, by));
  const showFired = (): void => {
    showOnly(`${ruleFilter(counts!.id)} version:${running.value?.version}`);
    go("traffic");
  };

  return (
    <li ref={card} class={`card rule-card ${enabled ? "" : "is-off"}`} aria-label={title} tabIndex={-1}>
      <Switch on={enabled} label={`Enable ${title}`} onChange={flip} />
      <div class="rule-text">
        <div class="rule-title">
          <h3>{title}</h3>
          {faults.map((fault) => <span key={fault} class={`badge ${enabled ? "" : "plain"}`}>{fault}</span>)}
          {counts?.window && <WindowState {...counts.window} />}
          {isDrafted && <span class="badge warn">draft</span>}
          {approximated.map(({ fault }) => <span key={fault} class="badge warn">{fault} is approximated</span>)}
        </div>
        {known.current.sentence && <p>{known.current.sentence}</p>}
        <Problems problems={problems} named />
      </div>
      <p class="counts">
        <span>
          <b>{counts ? count(counts.matched) : "–"}</b> matched
        </span>
        {counts?.fired
          ? (
            <button type="button" class="link" title="Show these requests" onClick={showFired}>
              <b>{count(counts.fired)}</b> fired
            </button>
          )
          : (
            <span>
              <b>{counts ? 0 : "–"}</b> fired
            </span>
          )}
      </p>
      <div class="actions tight">
        <Button icon="up" look="quiet" label={`Move ${title} up`} off={rule.index === 0} onClick={move(-1)} />
        <Button icon="down" look="quiet" label={`Move ${title} down`} off={isLast} onClick={move(1)} />
        <Button
          icon="edit"
          look="quiet"
          label={`Edit ${title}`}
          onClick={() => openRuleForm({ route: rule.route, rule })}
        />
        <Button icon="trash" look="quiet" label={`Delete ${title}`} onClick={() => edit("deleted", withoutRule)} />
      </div>
    </li>
  );
}
