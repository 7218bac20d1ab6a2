// A short page of Markdown, for a CI job's summary.
import { type Bug, GENERATOR, type Report } from "../report_schema.ts";
import { excerptLines } from "./excerpt.ts";
import { titleOf, totalsOf } from "./matrix.ts";

const SHOWN = 50;

export function summaryReport(report: Report): string {
  const { bugs, advice, notes } = report;
  const briefly = (bug: Bug): string[] => [`${lead(bug)} ${escaped(bug.fix)}`];
  const folded = ["<details><summary>Advice, on what may be intended</summary>", listOf(advice, briefly), "</details>"];
  const blocks = [
    `### ${GENERATOR}: ${totalsOf(report)}`,
    listOf(bugs, inFull),
    ...advice.length > 0 ? folded : [],
    ...notes.slice(0, SHOWN).map((note) => `> ${escaped(note)}`),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function lead(bug: Bug): string {
  return `**${escaped(titleOf(bug))}**: ${escaped(bug.headline)}`;
}

/** The source is set off by its indent, which no text in it can end as it could a fence. */
function inFull(bug: Bug): string[] {
  return [
    `${lead(bug)} ${escaped(bug.effect)}`,
    ...bug.source.slice(0, 1).flatMap((excerpt) => ["", ...excerptLines(excerpt).map((line) => `    ${line}`)]),
    ...bug.tests.slice(0, 1).flatMap((test) => ["", `Test: ${escaped(test)}`]),
    ...["", `Fix: ${escaped(bug.fix)}`, ""],
  ];
}

function listOf(bugs: readonly Bug[], linesOf: (bug: Bug) => string[]): string {
  const items = bugs.slice(0, SHOWN).flatMap((bug, i) => {
    const marker = `${i + 1}. `;
    return linesOf(bug).map((line, n) => line && (n === 0 ? marker : " ".repeat(marker.length)) + line);
  });
  return [...items, ...bugs.length > SHOWN ? [`\nAnd ${bugs.length - SHOWN} more.`] : []].join("\n").trimEnd();
}

function escaped(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&|~#!@$]/g, "\\$&");
}
