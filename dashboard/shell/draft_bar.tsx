import type { VNode } from "preact";
import { Button } from "../parts/button.tsx";
import { counted } from "../parts/format.ts";
import { useCheck } from "../state/check.ts";
import { type Draft, isBehind, isReviewing, whyBehind } from "../state/draft.ts";
import { notice } from "../state/notice.ts";
import { running } from "../state/proxy.ts";
import { changeDraft } from "../state/undo.ts";
import { downloadConfig } from "../yaml/download.ts";

export function DraftBar({ draft }: { draft: Draft }): VNode {
  const problems = useCheck(draft.text)?.issues.length;
  const discard = (): void => {
    notice.value = { text: "Draft discarded.", step: changeDraft("Draft discarded", undefined) };
  };
  return (
    <section class="draft-bar" aria-label="Draft">
      <p class="grow">
        <b>Your draft is not applied yet.</b> {!!problems && `It has ${counted(problems, "problem")}. `}
        {isBehind.value && whyBehind(running.value!)}
      </p>
      <div class="actions">
        <Button onClick={discard}>Discard</Button>
        {running.value
          ? <Button look="primary" onClick={() => isReviewing.value = true}>Review and apply</Button>
          : <Button icon="download" onClick={downloadConfig}>Download the draft</Button>}
      </div>
    </section>
  );
}
