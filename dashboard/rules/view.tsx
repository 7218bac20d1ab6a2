import { computed } from "@preact/signals";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { withRouteMoved } from "../config/edits.ts";
import { sortIssues } from "../config/issues.ts";
import { outline, type RuleGroup, type RulePlace, sameRoute } from "../config/outline.ts";
import { Problems } from "../form/field.tsx";
import { Button } from "../parts/button.tsx";
import { Empty } from "../parts/empty.tsx";
import { counted } from "../parts/format.ts";
import { PageHead } from "../parts/page_head.tsx";
import { messageOf } from "../state/api.ts";
import { quickEdit } from "../state/changes.ts";
import { type Check, useCheck } from "../state/check.ts";
import { draft, shownText } from "../state/draft.ts";
import { go } from "../state/place.ts";
import { catalog, health, running, stats } from "../state/proxy.ts";
import { lastStep, undo } from "../state/undo.ts";
import { Card, identityOf } from "./card.tsx";
import { openRuleForm } from "./open.ts";
import { Presets } from "./presets.tsx";
import { WindowsRestart } from "./time_windows.tsx";

/** A generated config can hold thousands of routes. */
const GROUPS_A_PAGE = 100;

/** The groups, or why the text has none. */
const outlined = computed((): RuleGroup[] | string => {
  try {
    return outline(shownText.value, catalog.value!);
  } catch (error) {
    return messageOf(error);
  }
});

export function RulesView(): VNode {
  const groups = outlined.value;
  // With the store down there are no stats to take the sentences from.
  const checked = useCheck(draft.value || health.value?.store === "down" ? shownText.value : undefined);
  const [limit, setLimit] = useState(GROUPS_A_PAGE);
  if (typeof groups === "string") {
    return (
      <Empty icon="alert" title="The draft cannot be shown as rules">
        <p>{groups}</p>
        <Button onClick={() => go("yaml")}>Open the YAML</Button>
      </Empty>
    );
  }
  const step = lastStep.value;
  const filled = groups.filter(({ rules }) => rules.length > 0);
  return (
    <div class="page rules">
      <div>
        <PageHead
          title="Rules"
          about={`They run from top to bottom. A change here ${
            draft.value ? "joins your draft" : "takes effect at once"
          }.`}
        >
          <div class="actions">
            <Button
              icon="undo"
              repeats="undo"
              label={step ? `Undo: ${step.what}` : "Nothing to undo"}
              off={!step}
              onClick={() => undo(step!)}
            />
            <Button icon="plus" look="primary" onClick={() => openRuleForm({ route: null })}>Add a rule</Button>
          </div>
        </PageHead>
        <WindowsRestart />
        {filled.length === 0 && (
          <Empty icon="bolt" title="No rules yet">
            <p>
              {draft.value ? "Your draft has none." : "Requests here pass through untouched."}{" "}
              Add a rule, or start from a preset.
            </p>
          </Empty>
        )}
        {filled.slice(0, limit).map((group) => (
          <Group
            key={group.route ?? ""}
            group={group}
            checked={checked?.text === shownText.value ? checked : undefined}
            isFirst={group === groups[1]}
            isLast={group === groups.at(-1)}
          />
        ))}
        {filled.length > limit && (
          <Button onClick={() => setLimit(limit + GROUPS_A_PAGE)}>
            Show more ({counted(filled.length - limit, "route")} left)
          </Button>
        )}
      </div>
      <Presets globalRules={groups[0].rules} />
    </div>
  );
}

interface GroupProps {
  group: RuleGroup;
  checked?: Check;
  isFirst: boolean;
  isLast: boolean;
}

function Group({ group: { route, rules }, checked, isFirst, isLast }: GroupProps): VNode {
  const name = route ?? "Every request";
  const here = <Item extends RulePlace>(all: Item[] = []): Item[] => {
    const exact = all.filter((item) => item.route === route);
    return exact.length > 0 ? exact : all.filter((item) => sameRoute(item.route, route));
  };
  const live = here(stats.value?.version === running.value?.version ? stats.value?.rules : []);
  const summaries = draft.value || checked ? here(checked?.rules) : live;
  const issues = checked?.issues ?? [];
  const move = (by: number) => (): unknown => quickEdit(`${name} moved`, (text) => withRouteMoved(text, route!, by));
  const identities = rules.map(identityOf);
  return (
    <section class="group" aria-label={name}>
      <div class="group-head">
        <h3 class={route === null ? "" : "mono"}>{name}</h3>
        <div class="actions tight">
          {route !== null && !(isFirst && isLast) && (
            <>
              <Button icon="up" look="quiet" label={`Move the route ${name} up`} off={isFirst} onClick={move(-1)} />
              <Button icon="down" look="quiet" label={`Move the route ${name} down`} off={isLast} onClick={move(1)} />
            </>
          )}
          <Button icon="plus" look="quiet" label={`Add a rule to ${name}`} onClick={() => openRuleForm({ route })} />
        </div>
      </div>
      <Problems problems={sortIssues(issues, rules[0]).route} />
      <ul>
        {rules.map((rule, i) => {
          const summary = summaries[i];
          const counts = live.find(({ id, sentence }) => id === summary?.id && sentence === summary.sentence);
          return (
            <Card
              key={identities[i] + identities.slice(0, i).filter((other) => other === identities[i]).length}
              rule={rule}
              isLast={i === rules.length - 1}
              summary={summary}
              counts={counts}
              isDrafted={!!draft.value && !!summary && (counts?.enabled !== summary.enabled || counts.index !== i)}
              problems={sortIssues(issues, rule).rule}
            />
          );
        })}
      </ul>
    </section>
  );
}
