import { diffArrays } from "diff";

interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const TIMEOUT_MS = 1000;

/** Makes both sides' changes to `base`, line by line. If they touch the same lines it gives nothing, unless `mineWins`. */
export function mergeLines(base: string, mine: string, theirs: string, { mineWins = false } = {}): string | undefined {
  const lines = base.split(/\r?\n/);
  const [left, right] = [mine, theirs].map((side) => hunks(lines, side.split(/\r?\n/)));
  if (!left || !right) return undefined;
  const kept = mineWins ? right.filter((a) => !left.some((b) => a.start < b.end && b.start < a.end)) : right;
  const merged: string[][] = [];
  let previous: Hunk | undefined;
  for (const hunk of [...kept, ...left].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (JSON.stringify(hunk) === JSON.stringify(previous)) continue;
    const done = previous?.end ?? 0;
    if (hunk.start < done) return undefined;
    merged.push(lines.slice(done, hunk.start), hunk.lines);
    previous = hunk;
  }
  return [...merged, lines.slice(previous?.end ?? 0)].flat().join(theirs.includes("\r\n") ? "\r\n" : "\n");
}

function hunks(from: string[], to: string[]): Hunk[] | undefined {
  const changes = diffArrays(from, to, { timeout: TIMEOUT_MS });
  if (!changes) return undefined;
  const found: Hunk[] = [];
  let line = 0;
  for (const { added, removed, value } of changes) {
    if (added || removed) {
      if (found.at(-1)?.end !== line) found.push({ start: line, end: line, lines: [] });
      if (added) found.at(-1)!.lines = value;
      else found.at(-1)!.end += value.length;
    }
    if (!added) line += value.length;
  }
  return found.flatMap(byLine);
}

/** Edits to neighbouring lines need not collide. */
function byLine(hunk: Hunk): Hunk[] {
  if (hunk.lines.length !== hunk.end - hunk.start) return [hunk];
  return hunk.lines.map((text, i) => ({ start: hunk.start + i, end: hunk.start + i + 1, lines: [text] }));
}
