import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { CurrentConfig, Loss } from "../../src/base/api.ts";
import { merge } from "../config/merge.ts";
import { changesInWords } from "../config/summary.ts";
import { Button } from "../parts/button.tsx";
import { counted, shortList } from "../parts/format.ts";
import { applyEdit } from "../state/changes.ts";
import { draft } from "../state/draft.ts";
import { fileName } from "../state/file.ts";
import { dismiss } from "../state/lost.ts";
import { attempt } from "../state/notice.ts";
import { chaosIsOn, running } from "../state/proxy.ts";
import { MergeDialog } from "./merge_dialog.tsx";

/** Says which changes a save of the file or a restart has taken away, and offers them back. */
export function LostRules({ loss, more, current }: { loss: Loss; more: number; current: CurrentConfig }): VNode {
  const [isMerging, setMerging] = useState(false);
  const mine = useMemo(() => ({ text: loss.yaml, base: loss.base ?? current.yaml }), [loss.id, current.yaml]);
  const changes = useMemo(() => changesInWords(mine.base, mine.text), [mine]);
  const forgetLoss = (): Promise<void> => attempt(() => dismiss(loss));
  // Without the rules that they were made from, the file's own edits cannot be told from them.
  const merged = (): string | undefined =>
    loss.base === null ? undefined : merge(mine.base, mine.text, current.yaml).text;
  const what = loss.cause === "file"
    ? `Saving ${fileName.value} replaced changes that were not in it`
    : "The proxy has restarted, without the changes made while it ran";
  const bringBack = async (text: string | undefined): Promise<void> => {
    setMerging(text === undefined);
    if (text === undefined) return;
    if (text !== current.yaml) await applyEdit("Changes brought back", { text, base: current.yaml });
    if (running.value?.yaml === text || draft.value?.text === text) await forgetLoss();
  };
  return (
    <div class="note warn actions">
      <p class="grow">
        {what}
        {loss.base === null && ". Those rules differed from today's in"}: {shortList(changes) || "comments or layout"}.
        {" "}
        {changes.includes("Chaos off") && chaosIsOn.value && <b>Chaos is on again.</b>}{" "}
        {more > 0 && `After these, ${counted(more, "more set")} of changes can be brought back.`}
      </p>
      <Button onClick={() => bringBack(merged())}>Bring them back</Button>
      <Button onClick={forgetLoss}>Let them go</Button>
      {isMerging && (
        <MergeDialog
          title="Bring your changes back"
          note={`${what}.`}
          mine={mine}
          theirs={current.yaml}
          closeLabel="Cancel"
          onClose={() => setMerging(false)}
          onMerged={bringBack}
        />
      )}
    </div>
  );
}
