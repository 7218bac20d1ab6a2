import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { withRule } from "../config/edits.ts";
import { outside, sortIssues, under } from "../config/issues.ts";
import { faultsOf, type RulePlace, sameRoute, type WrittenRule } from "../config/outline.ts";
import { sameValue, type Values, withMember } from "../config/values.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { IssueList } from "../parts/issue_list.tsx";
import { useSettled } from "../parts/use_settled.ts";
import { Warnings } from "../parts/warnings.tsx";
import { ruleForm, type RuleFormStart } from "../rules/open.ts";
import { WindowsRestart } from "../rules/time_windows.tsx";
import { type Issue, messageOf } from "../state/api.ts";
import { useCheck } from "../state/check.ts";
import { entries } from "../state/journal.ts";
import { tcpServices } from "../state/proxy.ts";
import { routeFor } from "../traffic/route_for.ts";
import { FaultCard, firstOptions } from "./fault_card.tsx";
import { FaultPicker } from "./fault_picker.tsx";
import { Field, Problems } from "./field.tsx";
import { focusIn, useSave } from "./lifecycle.ts";
import { offersFor, withService } from "./offers.ts";
import { Options } from "./options.tsx";

/** How much recent traffic is searched for routes to suggest. */
const SUGGESTING_ENTRIES = 200;

/** Rewriting a config above this size on every key would make typing lag. */
const LARGE_CONFIG_CHARS = 4000;
const SETTLE_MS = 300;

/** The config with the form's rule in it, and the rule's place there. It has no text until a fault is chosen. */
function written(
  { rule: old, from, groups }: RuleFormStart,
  { route, value }: Pick<WrittenRule, "route" | "value">,
): RulePlace & { text?: string; failure?: string } {
  const index = old && sameRoute(old.route, route)
    ? old.index
    : groups.find((group) => sameRoute(group.route, route))?.rules.length ?? 0;
  if (faultsOf(value).length === 0) return { route, index };
  try {
    const ordered = old ? value : withMember({ name: value.name, when: value.when, ...value }, "name", value.name);
    return { route, index, text: withRule(from.text, old, route, ordered) };
  } catch (error) {
    return { route, index, failure: messageOf(error) };
  }
}

/** A warning begins with the rule that is at fault, and may name the one that keeps requests from it. */
function isAbout(id: string, warning: string): boolean {
  return warning.split(": ").some((part) => part === id || part.startsWith(`${id} `));
}

const close = (): void => void (ruleForm.value = undefined);

export function RuleForm({ start }: { start: RuleFormStart }): VNode {
  const { rule: old, from, groups, joinsDraft, lane } = start;
  const [routeText, setRouteText] = useState(start.route ?? "");
  const first = old?.value ?? (Object.keys(start.when ?? {}).length > 0 ? { when: start.when } : {});
  const [value, setValue] = useState<Values>(first);
  const [wantsAnother, setWantsAnother] = useState(false);
  const body = useRef<HTMLDivElement>(null);
  const [saveEdit, isSaving] = useSave(start, body, close);
  const faults = faultsOf(value);
  const { tcpService, when, known, offered } = offersFor(value);
  const isPicking = wantsAnother || faults.length === 0;

  const route = routeText.trim() || null;
  const typed = useMemo(() => ({ route, value }), [route, value]);
  const settled = useSettled(typed, from.text.length > LARGE_CONFIG_CHARS ? SETTLE_MS : 0);
  const preview = useMemo(() => written(start, settled), [settled]);
  const checked = useCheck(preview.text);
  const problems = sortIssues(checked?.issues ?? [], preview);
  const summary = checked?.rules.find((rule) => sameRoute(rule.route, preview.route) && rule.index === preview.index);
  const sentence = summary?.sentence;
  const warnings = checked?.warnings.filter((warning) => summary && isAbout(summary.id, warning));
  const { failure } = preview;
  const suggestions = useMemo(() => {
    const seen = entries.peek().filter(({ tcp }) => !tcp).slice(-SUGGESTING_ENTRIES).map(routeFor);
    return [...new Set([...groups.flatMap((group) => group.route ?? []), ...seen])];
  }, []);

  useEffect(() => {
    if (!isPicking) focusIn(body.current, ".fault:last-of-type :is(input, select, textarea)");
  }, [isPicking]);

  const set = (key: string, item: unknown): void => setValue((now) => withMember(now, key, item));
  const moveUp = (name: string, before: string): void => {
    const keys = Object.keys(value).map((key) => key === name ? before : key === before ? name : key);
    setValue(Object.fromEntries(keys.map((key) => [key, value[key]])));
  };
  const save = async (asDraft: boolean): Promise<void> => {
    const { text, index } = settled === typed ? preview : written(start, typed);
    if (text === undefined) return;
    const isRefused = (issues: Issue[]): boolean => sortIssues(issues, { route, index }).other.length < issues.length;
    await saveEdit({ what: old ? "Rule changed" : "Rule added", text, asDraft, isRefused });
  };

  const off = faults.length === 0 || isSaving;
  const footer = (
    <>
      <p class={`preview ${sentence ? "" : "problem"}`} role="status">
        {sentence ?? (checked?.issues.length ? "This needs fixing before it can run." : "")}
      </p>
      <Button onClick={close}>Cancel</Button>
      {!joinsDraft && <Button off={off} onClick={() => save(true)}>Save to draft</Button>}
      <Button submit look="primary" off={off}>{joinsDraft ? "Save to draft" : "Apply"}</Button>
    </>
  );
  return (
    <Dialog
      title={old ? "Edit the rule" : "Add a rule"}
      isFilled={route !== start.route || !sameValue(value, first)}
      onClose={close}
      onSubmit={() => save(joinsDraft)}
      footer={footer}
    >
      <div class="rule-form" ref={body}>
        {tcpServices.value.length > 0 && !lane && (
          <Field
            label="Traffic"
            hint="A TCP service meets only the rules that name it"
            problems={[]}
            control={(wiring) => (
              <select
                {...wiring}
                value={tcpService ?? ""}
                onChange={({ currentTarget: { value: name } }) => {
                  setValue((now) => withService(now, name));
                  if (name) setRouteText("");
                }}
              >
                <option value="">HTTP requests</option>
                {tcpServices.value.map((name) => <option key={name} value={name}>The TCP service {name}</option>)}
              </select>
            )}
          />
        )}
        <div class="fields halves">
          {(!tcpService || route) && (
            <Field
              label="Route"
              hint="Such as `GET /users/:id` or `/api/*`. Empty means every request"
              problems={problems.route}
              control={(wiring) => (
                <input
                  {...wiring}
                  class="mono"
                  list="known-routes"
                  placeholder="every request"
                  spellcheck={false}
                  autocapitalize="off"
                  value={routeText}
                  onInput={(event) => setRouteText(event.currentTarget.value)}
                />
              )}
            />
          )}
          <Field
            label="Name"
            hint="Optional. It is shown wherever the rule fires"
            problems={under(problems.rule, "name")}
            control={(wiring) => (
              <input
                {...wiring}
                value={String(value.name ?? "")}
                onInput={(event) => set("name", event.currentTarget.value || undefined)}
              />
            )}
          />
        </div>
        <datalist id="known-routes">{suggestions.map((item) => <option key={item} value={item} />)}</datalist>
        {faults.map((name, i) => (
          <FaultCard
            key={name}
            name={name}
            fault={known.find((candidate) => candidate.name === name)}
            value={value[name]}
            problems={under(problems.rule, name)}
            onChange={(options) => set(name, options ?? {})}
            onRemove={() => set(name, undefined)}
            onMoveUp={i > 0 ? () => moveUp(name, faults[i - 1]) : undefined}
          />
        ))}
        <Warnings warnings={warnings} />
        {isPicking
          ? (
            <FaultPicker
              faults={offered}
              onPick={(fault) => {
                set(fault.name, firstOptions(fault));
                setWantsAnother(false);
              }}
            />
          )
          : <Button icon="plus" onClick={() => setWantsAnother(true)}>Add another fault</Button>}
        {faults.length > 0 && (
          <details class="card" open={first.when !== undefined}>
            <summary>
              Only sometimes{" "}
              <span class="muted">
                by chance, count, time,{" "}
                {tcpService ? "size or text" : "service, method, path, header, operation or body"}
              </span>
              {under(problems.rule, "when").length > 0 && <span class="problem">needs fixing</span>}
            </summary>
            <Options
              schema={when}
              value={value.when}
              problems={under(problems.rule, "when")}
              onChange={(next) => set("when", next)}
            />
          </details>
        )}
        <Problems
          problems={failure ? [{ path: [], message: failure }] : outside(problems.rule, ["name", "when", ...faults])}
          named
        />
        {!joinsDraft && <WindowsRestart />}
        {problems.other.length > 0 && <IssueList issues={problems.other} />}
      </div>
    </Dialog>
  );
}
