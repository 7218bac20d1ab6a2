import { structuredPatch } from "diff";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";

const TIMEOUT_MS = 1000;
const LOOKS: Record<string, string> = { "+": "added", "-": "removed" };

/** A text with nothing to compare it to. */
export function PlainText({ text, label }: { text: string; label: string }): VNode {
  return <code class="diff listing" role="group" aria-label={label} tabIndex={0}>{text}</code>;
}

export function Diff({ from, to, label }: { from: string; to: string; label: string }): VNode {
  const hunks = useMemo(() => {
    const [before, after] = [from, to].map((text) => text && text.replaceAll("\r\n", "\n").replace(/\n?$/, "\n"));
    return structuredPatch("", "", before, after, "", "", { context: 3, timeout: TIMEOUT_MS })?.hunks;
  }, [from, to]);
  if (!hunks) return <p class="diff-none">The two texts differ too much to compare line by line.</p>;
  if (hunks.length === 0) return <p class="diff-none">The text is the same.</p>;
  return (
    <div class="diff" role="group" aria-label={label} tabIndex={0}>
      {hunks.map(({ oldStart, newStart, lines }) => (
        <div class="hunk" key={oldStart}>
          {lines.map((line, i) => (
            <div key={i} class={`line ${LOOKS[line[0]] ?? ""}`}>
              <span class="number" aria-hidden="true">{line[0] !== "+" && oldStart++}</span>
              <span class="number" aria-hidden="true">{line[0] !== "-" && newStart++}</span>
              <span class="sign">{line[0]}</span>
              <code>{line.slice(1)}</code>
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
