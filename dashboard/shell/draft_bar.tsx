import type { VNode } from "preact";
import { Button } from "../parts/button.tsx";
import { counted } from "../parts/format.ts";
import { useCheck } from "../state/check.ts";
import { type Draft, isBehind, isReviewing, setDraft } from "../state/draft.ts";
import { notice } from "../state/notice.ts";
import { lane } from "../state/place.ts";
import { running } from "../state/proxy.ts";
import { downloadConfig } from "../yaml/download.ts";

export function DraftBar({ draft }: { draft: Draft }): VNode {
  const problems = useCheck(draft.text)?.issues.length;
  const discard = (): void => {
    const inLane = lane.value;
    setDraft(undefined);
    notice.value = { text: "Draft discarded.", undo: () => setDraft(draft, inLane) };
  };
  return (
    <section class="draft-bar" aria-label="Draft">
      <p class="grow">
        <b>Your draft is not applied yet.</b> {!!problems && `It has ${counted(problems, "problem")}. `}
        {isBehind.value && `Someone else has since made version ${running.value?.version}.`}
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
