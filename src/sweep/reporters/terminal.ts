import { formatDuration, plural } from "../../base/words.ts";
import { WIDTH, wrapped } from "../../base/wrap.ts";
import { builtInFault } from "../faults/list.ts";
import { notSweptLines } from "../plan/not_swept.ts";
import type { Bug, Report, ReportedTrial } from "../report_schema.ts";
import { CLOSING_LINES } from "../runners/output.ts";
import { excerptLines } from "./excerpt.ts";
import {
  type Cell,
  columnsOf,
  combinationsOf,
  reachOf,
  rowsOf,
  timelineHeadings,
  titleOf,
  totalsOf,
  trialOf,
  wordOf,
} from "./matrix.ts";

const CELL = 7;

/** More faults than this go into a second table. */
const COLUMNS = 7;

const SHOWN = { rows: 40, attempts: 5, callers: 3, advice: 10, notTried: 20 };

const ACCEPTING = "To live with a bug, list its id in a file for --accept; --update-accept writes one.";

const MEANINGS: Record<string, string> = {
  ok: "the test passed",
  failed: "the test failed, which is no bug by itself",
  found: "the traffic shows a mistake",
  hung: "the test did not end",
  broken: "the page broke",
  silent: "data was lost or spoilt, and the test passed",
  flaky: "what it showed did not come again",
  missed: "the fault did not fire",
  FAILED: "a bug: a wrong result, a crash or no recovery",
  known: "it is accepted",
  "-": "the fault cannot apply",
  "?": "not tried",
};

/** Bugs are in capitals. */
function markOf(cell: Cell): string {
  if (typeof cell !== "object") return cell ? "?" : "-";
  return cell.problem ? wordOf(cell).toUpperCase() : wordOf(cell);
}

/** Each bug, the advice, the table, what was left out, and a short summary last, where the end of a log shows it. */
export function terminalReport(report: Report): string {
  const { bugs, notes } = report;
  const blocks = [
    ...bugs.map((bug, i) => bugLines(bug, i + 1, report)),
    firstOf(
      "Advice, on what may be intended:",
      report.advice.map((one) => summaryOf({ ...one, headline: `${one.kind}: ${one.headline}` }, "  - ")),
      SHOWN.advice,
    ),
    ...tables(report),
    combinationsOf(report).flatMap((trial) => wrapped(trial.id, markOf(trial).padEnd(CELL))),
    firstOf("Not tried:", report.notTried.map((id) => [`  ${id}`]), SHOWN.notTried),
    notSweptLines(report.notSwept).flatMap((line) => line[0] === " " ? line : wrapped(line)),
    [...notes, ...bugs.length > 0 ? [ACCEPTING] : []].flatMap((note) => wrapped(note, "Note: ")),
    [...wrapped(totalsOf(report)), ...bugs.flatMap((bug, i) => summaryOf(bug, `${i + 1}. `.padStart(4)))],
  ];
  return blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}

function summaryOf({ site, headline }: Bug, lead: string): string[] {
  return wrapped(site ? `${site}: ${headline}` : headline, lead);
}

function firstOf(heading: string, items: string[][], most: number): string[] {
  if (items.length === 0) return [];
  const more = items.length > most ? [`  and ${items.length - most} more, which the report lists`] : [];
  return [heading, ...items.slice(0, most).flat(), ...more];
}

function tables(report: Report): string[][] {
  const [all, faults] = [rowsOf(report), columnsOf(report)];
  if (all.length > SHOWN.rows) return [[`The report has the table of all ${all.length} calls.`]];
  const width = Math.min(
    WIDTH - CELL * Math.min(COLUMNS, faults.length),
    Math.max(...all.map(({ label }) => label.length)) + 1,
  );
  const line = (label: string, cells: string[]): string =>
    (label.padEnd(width) + cells.map((cell) => ` ${cell}`.padEnd(CELL)).join("")).trimEnd();
  const used = new Set<string>();
  const table = (columns: readonly string[]): string[] => [
    line("", columns.map((fault) => builtInFault(fault)?.heading ?? fault.slice(0, CELL - 1))),
    ...all.filter(({ cells }) => columns.some((fault) => cells[fault])).flatMap(({ label, after, cells }) => {
      const marks = columns.map((fault) => markOf(cells[fault]));
      for (const mark of marks) used.add(mark);
      return [
        ...label.length > width ? [label, line("", marks)] : [line(label, marks)],
        ...after ? wrapped(after, "  after ") : [],
      ];
    }),
  ];
  const parts = faults.flatMap((_, i) => i % COLUMNS === 0 ? [table(faults.slice(i, i + COLUMNS))] : []);
  const meaningOf = (mark: string): string => MEANINGS[mark] ?? `a bug: ${MEANINGS[mark.toLowerCase()]}`;
  return [...parts, [...used].map((mark) => `  ${mark.padEnd(CELL)}${meaningOf(mark)}`)];
}

function bugLines(bug: Bug, number: number, report: Report): string[] {
  const [trial, reach] = [trialOf(bug, report), reachOf(bug)];
  const source = bug.source.flatMap((excerpt) => [
    `  ${excerpt.site}`,
    ...excerptLines(excerpt).map((line) => line.length > WIDTH ? `${line.slice(0, WIDTH - 1)}…` : line),
    "",
  ]);
  return [
    ...wrapped(`Bug ${number}: ${titleOf(bug)}`, "--- "),
    ...wrapped(bug.headline),
    ...wrapped(bug.effect),
    "",
    ...source,
    ...bug.callers.length > 0 ? wrapped(bug.callers.slice(0, SHOWN.callers).join(", "), "Called from: ") : [],
    ...evidenceLines(trial),
    ...reach ? wrapped(reach) : [],
    `Its id: ${bug.id}`,
  ];
}

export function trialLines(trial: ReportedTrial): string[] {
  return [...wrapped(trial.headline), ...evidenceLines(trial)];
}

/** The test, its calls, its error, the fix and the replay. */
function evidenceLines(trial: ReportedTrial): string[] {
  const { test, details, usualTimeline, timeline, laterAttempts, fix } = trial;
  const [usual, tried] = timelineHeadings(trial);
  return [
    ...test === null ? [] : wrapped(test, "Test: "),
    ...details.flatMap((text) => wrapped(text)),
    ...timelineLines(usual, usualTimeline, 0),
    ...timelineLines(tried, timeline, laterAttempts),
    ...outputLines(trial),
    ...trial.screenshots ? ["The report has a screenshot of the page."] : [],
    ...fix ? wrapped(fix, "Fix: ") : [],
    "Replay with:",
    `  ${trial.replay}`,
    ...trial.onReplay ? wrapped(trial.onReplay) : [],
  ];
}

function timelineLines(heading: string, rows: ReportedTrial["timeline"], leftOut: number): string[] {
  const later = leftOut + Math.max(0, rows.length - SHOWN.attempts);
  return [
    ...rows.length > 0 ? [`${heading}:`] : [],
    ...rows.slice(0, SHOWN.attempts)
      .flatMap(({ atMs, request, result }) =>
        wrapped(`${request}: ${result}`, `${formatDuration(atMs).padStart(9)}  `)
      ),
    ...later > 0 ? [`${" ".repeat(11)}and ${plural(later, "more request")}`] : [],
  ];
}

/** A test's own error says more than its runner's last lines, which are only totals. */
function outputLines({ test, error, errorLines, lastLines }: ReportedTrial): string[] {
  const excerpt = (heading: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [heading, ...lines.flatMap((line) => wrapped(line, "  | ").slice(0, 3))];
  if (error) return excerpt("The test's error:", error.split("\n"));
  return [
    ...excerpt("Errors that it prints only under the fault:", errorLines),
    ...test === null ? excerpt("The command's last lines:", lastLines.slice(-CLOSING_LINES)) : [],
  ];
}
