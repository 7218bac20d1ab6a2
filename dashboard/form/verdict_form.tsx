import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { parseConfig } from "../config/document.ts";
import { withSetting } from "../config/edits.ts";
import { problemsOf, under } from "../config/issues.ts";
import { underOwnNames } from "../config/schema.ts";
import { valueNamed } from "../config/values.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { applyEdit } from "../state/changes.ts";
import { check, useCheck } from "../state/check.ts";
import { type Draft, setDraft } from "../state/draft.ts";
import { catalog } from "../state/proxy.ts";
import { Options } from "./options.tsx";

/** The `verdict` key as a config's text has it. Throws if that is not YAML. */
export function verdictIn(text: string): unknown {
  const written = valueNamed(parseConfig(text).toJS({ maxAliasCount: 10_000 }), "verdict");
  return written === undefined ? undefined : underOwnNames(catalog.value!.verdict, written);
}

export function VerdictForm({ from, onClose }: { from: Draft; onClose(): void }): VNode {
  const [value, setValue] = useState(() => verdictIn(from.text));
  const text = useMemo(() => withSetting(from.text, "verdict", value), [value]);
  const problems = under(problemsOf(useCheck(text)?.issues ?? []), "verdict");
  const joinsDraft = from.text !== from.base;
  const save = async (): Promise<void> => {
    // With the proxy out of reach there is no telling; applying then fails, and keeps the edit as a draft.
    const issues = (await check(text).catch(() => undefined))?.issues ?? [];
    if (under(problemsOf(issues), "verdict").length > 0) return;
    onClose();
    if (joinsDraft) setDraft({ text, base: from.base });
    else if (text !== from.text) await applyEdit("Verdict settings changed", { text, base: from.base });
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button submit look="primary">{joinsDraft ? "Save to draft" : "Apply"}</Button>
    </>
  );
  return (
    <Dialog title="How the client is judged" onClose={onClose} onSubmit={save} footer={footer}>
      <div class="rule-form">
        <Options schema={catalog.value!.verdict} value={value} problems={problems} onChange={setValue} />
      </div>
    </Dialog>
  );
}
