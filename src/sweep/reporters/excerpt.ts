import { type Excerpt, lineOf } from "../sources.ts";

export interface NumberedLine {
  number: number;
  text: string;
  isMarked: boolean;
}

export function numbered({ site, start, lines }: Excerpt): NumberedLine[] {
  return lines.map((text, i) => ({ number: start + i, text, isMarked: start + i === lineOf(site) }));
}

/** As a compiler prints it. */
export function excerptLines(excerpt: Excerpt): string[] {
  const digits = String(excerpt.start + excerpt.lines.length - 1).length;
  return numbered(excerpt).map(({ number, text, isMarked }) =>
    `${isMarked ? ">" : " "} ${String(number).padStart(digits)} | ${text}`.trimEnd()
  );
}
