// A short page of Markdown, for a CI job's summary.
import { type Bug, GENERATOR, type Report } from "../report_schema.ts";
import { titleOf, totalsOf } from "./matrix.ts";

const SHOWN = 50;

export function summaryReport(report: Report): string {
  const { bugs, advice, notes } = report;
  const folded = ["<details><summary>Advice, on what may be intended</summary>", listOf(advice), "</details>"];
  const blocks = [
    `### ${GENERATOR}: ${totalsOf(report)}`,
    listOf(bugs),
    ...advice.length > 0 ? folded : [],
    ...notes.slice(0, SHOWN).map((note) => `> ${escaped(note)}`),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function listOf(bugs: readonly Bug[]): string {
  const items = bugs.slice(0, SHOWN).map((bug, i) =>
    `${i + 1}. **${escaped(titleOf(bug))}**: ${escaped(`${bug.headline} ${bug.fix}`)}`
  );
  return [...items, ...bugs.length > SHOWN ? [`\nAnd ${bugs.length - SHOWN} more.`] : []].join("\n");
}

function escaped(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&|~#!@$]/g, "\\$&");
}
