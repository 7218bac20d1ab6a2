import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { CurrentConfig } from "../../src/api.ts";
import { merge } from "../config/merge.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Diff } from "../parts/diff.tsx";
import { IssueList } from "../parts/issue_list.tsx";
import { messageOf } from "../state/api.ts";
import { applyDraft, changesUnderWay } from "../state/changes.ts";
import { useCheck } from "../state/check.ts";
import { type Draft, isReviewing, setDraft } from "../state/draft.ts";
import { jumpTo } from "../yaml/jump.ts";

const close = (): void => void (isReviewing.value = false);

interface Props {
  draft: Draft;
  current: CurrentConfig;
}

/** The last look at a draft. It can be applied only once it builds on the running version. */
export function Review(props: Props): VNode {
  useEffect(() => close, []);
  return props.draft.base === props.current.yaml ? <Changes {...props} /> : <Conflict {...props} />;
}

function Changes({ draft, current }: Props): VNode {
  const checked = useCheck(draft.text);
  const [failure, setFailure] = useState<string>();
  const issues = checked?.issues ?? [];
  const apply = (): unknown => applyDraft(current.version).catch((error) => setFailure(messageOf(error)));
  const footer = (
    <>
      <Button onClick={close}>Keep editing</Button>
      <Button submit look="primary" off={issues.length > 0 || changesUnderWay.value > 0}>Apply</Button>
    </>
  );
  return (
    <Dialog title={`Your changes to version ${current.version}`} onClose={close} onSubmit={apply} footer={footer}>
      {issues.length > 0 && <IssueList issues={issues} onPick={jumpTo} />}
      {failure && issues.length === 0 && <p class="note bad" role="alert">{failure}. Your draft is kept.</p>}
      {checked?.warnings.map((warning) => <p key={warning} class="note warn">{warning}</p>)}
      <Diff from={current.yaml} to={draft.text} label="Your changes" />
    </Dialog>
  );
}

function Conflict({ draft, current }: Props): VNode {
  const merged = useMemo(() => merge(draft.base, draft.text, current.yaml), [draft, current]);
  const goOnWith = (text: string): void => setDraft({ text, base: current.yaml });
  const footer = (
    <>
      <Button onClick={close}>Keep editing</Button>
      <Button onClick={() => goOnWith(draft.text)}>Use only mine</Button>
      {merged !== undefined && <Button submit look="primary">Merge both</Button>}
    </>
  );
  return (
    <Dialog
      title="Someone else got there first"
      onClose={close}
      onSubmit={() => merged !== undefined && goOnWith(merged)}
      footer={footer}
    >
      <p class="note warn">
        Version {current.version} took effect while you were editing. Your draft is kept, and has not been applied.{" "}
        {merged === undefined && "You both changed the same lines, so the two cannot be merged."}
      </p>
      <h3>Their change</h3>
      <Diff from={draft.base} to={current.yaml} label="Their change" />
      <h3>Your change</h3>
      <Diff from={draft.base} to={draft.text} label="Your change" />
    </Dialog>
  );
}
