import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Version } from "../../src/api.ts";
import { Button } from "../parts/button.tsx";
import { Diff } from "../parts/diff.tsx";
import { dateAndTime } from "../parts/format.ts";
import { PageHead } from "../parts/page_head.tsx";
import { restore } from "../state/changes.ts";
import { history, running } from "../state/proxy.ts";

const SOURCES: Record<Version["source"], string> = {
  file: "From the file",
  library: "From the library",
  http: "Over HTTP",
  restore: "Restored",
};

export function HistoryView(): VNode {
  const [picked, pick] = useState<number>();
  const [showsRestore, setShowsRestore] = useState(false);
  const versions = history.value?.versions ?? [];
  const current = running.value!;
  const shown = versions.find(({ version }) => version === picked) ?? versions.at(-1);
  if (!shown) return <p class="empty muted">The history has not arrived yet.</p>;
  const previous = versions[versions.indexOf(shown) - 1];
  const isRunning = shown.version === current.version;
  return (
    <div class="page history">
      <ul class="card versions" aria-label="Versions">
        {versions.toReversed().map(({ version, at, source }) => (
          <li key={version}>
            <button type="button" aria-current={version === shown.version} onClick={() => pick(version)}>
              <b>Version {version}</b>
              {version === current.version && <span class="badge good">running</span>}
              <span class="muted small">{SOURCES[source]} · {dateAndTime(at)}</span>
            </button>
          </li>
        ))}
      </ul>
      <section aria-label="Changes">
        <PageHead
          title={`Version ${shown.version}`}
          about={isRunning ? "These rules are running." : "Restoring makes a new version with these rules."}
        >
          {!isRunning && <Button look="primary" onClick={() => restore(shown.version)}>Restore this version</Button>}
        </PageHead>
        {!isRunning && (
          <div class="actions">
            <Button pressed={!showsRestore} onClick={() => setShowsRestore(false)}>What it changed</Button>
            <Button pressed={showsRestore} onClick={() => setShowsRestore(true)}>What restoring would change</Button>
          </div>
        )}
        <Diff
          from={showsRestore && !isRunning ? current.yaml : previous?.yaml ?? ""}
          to={shown.yaml}
          label="Difference"
        />
      </section>
    </div>
  );
}
