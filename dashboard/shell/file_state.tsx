import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { FileStatus } from "../../src/base/api.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Diff } from "../parts/diff.tsx";
import { api } from "../state/api.ts";
import { draft } from "../state/draft.ts";
import { fileName, saveToFile } from "../state/file.ts";
import { attempt } from "../state/notice.ts";

/** How the default rules stand to the config file, and Save. */
export function FileState({ status: { path, state }, version }: { status: FileStatus; version: number }): VNode {
  const [preview, setPreview] = useState<FileStatus & { version: number }>();
  const compare = (): Promise<void> => attempt(async () => setPreview({ ...await api.file({ texts: true }), version }));
  const close = (): void => setPreview(undefined);
  return (
    <>
      <div class="fact" title={path!}>
        {state === "differs"
          ? (
            <>
              <button type="button" class="link" onClick={compare}>Differs from {fileName.value}</button>
              <Button onClick={() => saveToFile(version)}>Save</Button>
            </>
          )
          : <span>{state === "same" ? "Same as" : "Not loaded:"} {fileName.value}</span>}
      </div>
      {preview && (
        <Dialog
          title={`What Save changes in ${fileName.value}`}
          onClose={close}
          onSubmit={() => saveToFile(preview.version).then(close)}
          footer={
            <>
              <Button onClick={close}>Cancel</Button>
              <Button submit look="primary">Save</Button>
            </>
          }
        >
          {draft.value && <p class="note">This is what runs. Your draft is not part of it until you apply that.</p>}
          <Diff from={preview.text ?? ""} to={preview.toSave ?? preview.text ?? ""} label="Changes to the file" />
        </Dialog>
      )}
    </>
  );
}
