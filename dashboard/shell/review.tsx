import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { CurrentConfig } from "../../src/base/api.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Diff } from "../parts/diff.tsx";
import { IssueList } from "../parts/issue_list.tsx";
import { Warnings } from "../parts/warnings.tsx";
import { WindowsRestart } from "../rules/time_windows.tsx";
import { messageOf } from "../state/api.ts";
import { applyDraft, changesUnderWay } from "../state/changes.ts";
import { useCheck } from "../state/check.ts";
import { type Draft, isReviewing, whyBehind } from "../state/draft.ts";
import { changeDraft } from "../state/undo.ts";
import { jumpTo } from "../yaml/jump.ts";
import { MergeDialog } from "./merge_dialog.tsx";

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
  const apply = (): unknown => applyDraft(current).catch((error) => setFailure(messageOf(error)));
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
      <WindowsRestart />
      <Warnings warnings={checked?.warnings} />
      <Diff from={current.yaml} to={draft.text} label="Your changes" />
    </Dialog>
  );
}

function Conflict({ draft, current }: Props): VNode {
  return (
    <MergeDialog
      title="The rules changed while you were editing"
      note={`${whyBehind(current)} Your draft is kept, and has not been applied.`}
      mine={draft}
      theirs={current.yaml}
      closeLabel="Keep editing"
      onClose={close}
      onMerged={(text) => changeDraft("Draft merged", { text, base: current.yaml })}
    />
  );
}
