import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { CurrentConfig } from "../../src/base/api.ts";
import { merge } from "../config/merge.ts";
import { changesInWords } from "../config/summary.ts";
import { Button } from "../parts/button.tsx";
import { shortList } from "../parts/format.ts";
import { applyEdit } from "../state/changes.ts";
import { draft } from "../state/draft.ts";
import { fileName } from "../state/file.ts";
import { forgetLoss, type Loss } from "../state/lost.ts";
import { chaosIsOn, running } from "../state/proxy.ts";
import { MergeDialog } from "./merge_dialog.tsx";

/** Says which changes a save of the file or a restart has taken away, and offers them back. */
export function LostRules({ loss, current }: { loss: Loss; current: CurrentConfig }): VNode {
  const [isMerging, setMerging] = useState(false);
  const changes = useMemo(() => changesInWords(loss.base, loss.text), [loss]);
  const what = loss.cause === "file"
    ? `Saving ${fileName.value} replaced changes that were not in it`
    : "The proxy has restarted, without the changes made while it ran";
  const bringBack = async (text: string | undefined): Promise<void> => {
    setMerging(text === undefined);
    if (text === undefined) return;
    if (text !== current.yaml) await applyEdit("Changes brought back", { text, base: current.yaml });
    if (running.value?.yaml === text || draft.value?.text === text) forgetLoss();
  };
  return (
    <div class="note warn actions">
      <p class="grow">
        {what}: {shortList(changes)}. {changes.includes("Chaos off") && chaosIsOn.value && <b>Chaos is on again.</b>}
      </p>
      <Button onClick={() => bringBack(merge(loss.base, loss.text, current.yaml).text)}>Bring them back</Button>
      <Button onClick={forgetLoss}>Let them go</Button>
      {isMerging && (
        <MergeDialog
          title="Bring your changes back"
          note={`${what}.`}
          mine={loss}
          theirs={current.yaml}
          closeLabel="Cancel"
          onClose={() => setMerging(false)}
          onMerged={bringBack}
        />
      )}
    </div>
  );
}
