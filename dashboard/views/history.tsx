import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Version } from "../../src/base/api.ts";
import { changesInWords } from "../config/summary.ts";
import { Button } from "../parts/button.tsx";
import { Diff, PlainText } from "../parts/diff.tsx";
import { dateAndTime, shortList } from "../parts/format.ts";
import { PageHead } from "../parts/page_head.tsx";
import { restore } from "../state/changes.ts";
import { history, running } from "../state/proxy.ts";

const SOURCES: Record<Version["source"], string> = {
  file: "From the file",
  library: "From the library",
  http: "Over HTTP",
  restore: "Restored",
};

const VIEWS = { change: "What it changed", whole: "Its config", restore: "What restoring would change" };

type View = keyof typeof VIEWS;

/** Reading fifty configs above this size would freeze the page, so those are put into words one at a time. */
const LARGE_CONFIG_CHARS = 10_000;

export function HistoryView(): VNode {
  const [picked, pick] = useState<number>();
  const [wanted, want] = useState<View>("change");
  const versions = history.value?.versions ?? [];
  const current = running.value!;
  const shown = versions.find(({ version }) => version === picked) ?? versions.at(-1);
  if (!shown) return <p class="empty muted">The history has not arrived yet.</p>;
  const previous = versions[versions.indexOf(shown) - 1];
  const isRunning = shown.yaml === current.yaml;
  const views = (Object.keys(VIEWS) as View[]).filter((key) =>
    key === "change" ? previous : key === "whole" || !isRunning
  );
  const view = views.includes(wanted) ? wanted : views[0];
  const from = { change: previous?.yaml, whole: undefined, restore: current.yaml }[view];
  return (
    <div class="page history">
      <ul class="card versions" aria-label="Versions">
        {versions.map(({ version, at, source, yaml }, i) => (
          <li key={version}>
            <button type="button" aria-current={version === shown.version} onClick={() => pick(version)}>
              <b>Version {version}</b>
              {version === current.version && <span class="badge good">running</span>}
              {(version === shown.version || yaml.length < LARGE_CONFIG_CHARS) && (
                <Summary version={version} from={versions[i - 1]?.yaml} to={yaml} />
              )}
              <span class="muted small">{SOURCES[source]} · {dateAndTime(at)}</span>
            </button>
          </li>
        )).reverse()}
      </ul>
      <section aria-label="Changes">
        <PageHead
          title={`Version ${shown.version}`}
          about={isRunning ? "These rules are running." : "Restoring makes a new version with these rules."}
        >
          {!isRunning && <Button look="primary" onClick={() => restore(shown)}>Restore this version</Button>}
        </PageHead>
        {views.length > 1 && (
          <div class="actions">
            {views.map((key) => (
              <Button key={key} pressed={key === view} onClick={() => want(key)}>{VIEWS[key]}</Button>
            ))}
          </div>
        )}
        {from === undefined
          ? <PlainText text={shown.yaml} label="Config" />
          : <Diff from={from} to={shown.yaml} label="Difference" />}
      </section>
    </div>
  );
}

function Summary({ version, from, to }: { version: number; from?: string; to: string }): VNode {
  const words = useMemo(() => {
    if (from === undefined) return version === 1 ? "The first rules" : "The oldest that is kept";
    if (from === to) return "No change";
    return shortList(changesInWords(from, to)) || "Only comments or layout";
  }, [from, to]);
  return <span class="summary">{words}</span>;
}
