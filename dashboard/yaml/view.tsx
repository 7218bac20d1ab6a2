import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../parts/button.tsx";
import { counted } from "../parts/format.ts";
import { IssueList } from "../parts/issue_list.tsx";
import { useCheck } from "../state/check.ts";
import { draft, isReviewing, setDraft, shownText, startingPoint } from "../state/draft.ts";
import { downloadConfig } from "./download.ts";
import type { Editor } from "./editor.ts";
import { wantedIssue } from "./jump.ts";

function onChange(next: string): void {
  const { base } = startingPoint();
  setDraft({ text: base.includes("\r\n") ? next.replaceAll("\n", "\r\n") : next, base });
}

export function YamlView(): VNode {
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const [hasFailed, setFailed] = useState(false);
  const text = shownText.value;
  const checked = useCheck(draft.value?.text);

  useEffect(() => {
    const made = import("./editor.ts").then(({ createEditor }) => {
      if (!host.current) return;
      const created = createEditor(host.current, shownText.value, {
        onChange,
        onSave: () => isReviewing.value = !!draft.value,
      });
      setEditor(created);
      return created;
    }, () => setFailed(true));
    return () => void made.then((created) => created?.destroy());
  }, []);
  useLayoutEffect(() => editor?.setText(shownText.value), [editor, text]);
  useEffect(() => {
    if (!checked || checked.text === shownText.value) editor?.showIssues(checked?.issues ?? []);
  }, [editor, checked]);
  useEffect(() => {
    if (!editor || !wantedIssue.value) return;
    editor.goTo(wantedIssue.value);
    wantedIssue.value = undefined;
  }, [editor, wantedIssue.value]);

  const state = !draft.value
    ? "This is the running config. Typing starts a draft, and nothing changes until you apply it."
    : checked?.text !== text
    ? "Checking…"
    : checked.issues.length > 0
    ? `The draft has ${counted(checked.issues.length, "problem")}.`
    : [`The draft is valid, with ${counted(checked.rules.length, "rule")}`, ...checked.warnings].join(". Warning: ") +
      ".";
  return (
    <div class="yaml">
      <div class="toolbar">
        <p class="muted grow" role="status">{state}</p>
        <Button icon="download" onClick={downloadConfig}>Download</Button>
      </div>
      {hasFailed
        ? (
          // Only a reload of the page would fetch the editor again, and a draft behind a token does not outlive that.
          <>
            <p class="note warn">The editor could not be loaded, so this is a plain one until you reload the page.</p>
            <textarea
              class="editor mono"
              aria-label="Config as YAML"
              spellcheck={false}
              value={text}
              onInput={(event) => onChange(event.currentTarget.value)}
            />
          </>
        )
        : <div class="editor" ref={host} />}
      {!!checked?.issues.length && <IssueList issues={checked.issues} onPick={(issue) => editor?.goTo(issue)} />}
    </div>
  );
}
