import { formatDuration, listed, plural } from "../../base/words.ts";
import { WIDTH, wrapped } from "../../base/wrap.ts";
import { SWEEP_FAULTS } from "../faults.ts";
import type { Outcome } from "../grade.ts";
import { CLOSING_LINES } from "../output.ts";
import { isUnretried, type TrialResult } from "../result.ts";
import { combinationsOf, problemsOf, type Report, type Row, rowsOf, totalsOf } from "./matrix.ts";

const CELL = 7;
const SHOWN = { attempts: 5, notTried: 20 };

const ACCEPTING = "To live with a problem, list it in a file for --accept; --update-accept writes one.";
const ACCEPTING_NO_RETRY = "If your app may give up on a call with no retry, --accept-no-retry leaves those out.";

/** What a cell says, and what the legend says of that. Problems are in capitals. */
type Mark = [word: string, meaning: string];

const MARKS: Record<Outcome, Mark> = {
  survived: ["ok", "the command passed"],
  failed: ["FAILED", "the command failed, and a retry would have saved it"],
  finding: ["FOUND", "the verdict has a finding"],
  hung: ["HUNG", "the command did not end"],
  unnoticed: ["SILENT", "unnoticed: a write was lost, and the command passed"],
  flaky: ["flaky", "a problem that did not come again"],
  "not-reached": ["missed", "not reached: the fault did not fire"],
};

function markOf(cell: Row["cells"]["error"]): Mark {
  if (cell === undefined) return ["-", "the fault cannot apply"];
  if (cell === "not tried") return ["?", "not tried"];
  if (cell.accepted) return ["known", "a problem that is accepted"];
  if (cell.outcome === "failed" && !cell.problem) {
    return ["failed", "the command failed, and no safe retry would have saved it"];
  }
  return MARKS[cell.outcome];
}

/** The table, each problem, and a short summary last, where the end of a log shows it. */
export function terminalReport(report: Report): string {
  const problems = problemsOf(report);
  const blocks = [
    ...table(report),
    combinationsOf(report).flatMap((trial) => wrapped(trial.id, markOf(trial)[0].padEnd(CELL))),
    notTriedLines(report),
    ...problems.map(({ trials: [first, ...same] }, i) => [
      heading(`Problem ${i + 1}: ${first.id}`),
      ...problemLines(first, report),
      ...same.length > 0
        ? wrapped(`The same happens under ${listed(...same.map(({ faults }) => faults[0].fault))}.`)
        : [],
    ]),
    [
      ...report.notes,
      ...problems.some(({ trials }) => isUnretried(trials[0])) ? [ACCEPTING_NO_RETRY] : [],
      ...problems.length > 0 ? [ACCEPTING] : [],
    ].flatMap((note) => wrapped(note, "Note: ")),
    [totalsOf(report), ...problems.flatMap(({ headline }, i) => wrapped(headline, `${i + 1}. `.padStart(4)))],
  ];
  return blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}

function table(report: Report): [rows: string[], legend: string[]] {
  const rows = rowsOf(report);
  const width = Math.min(
    WIDTH - CELL * report.faults.length,
    Math.max(0, ...rows.map(({ label }) => label.length)) + 1,
  );
  const line = (label: string, cells: string[]): string =>
    (label.padEnd(width) + cells.map((cell) => ` ${cell}`.padEnd(CELL)).join("")).trimEnd();
  const legend = new Map<string, string>();
  const lines = rows.flatMap(({ label, after, cells }) => {
    const marks = report.faults.map((fault) => markOf(cells[fault]));
    for (const mark of marks) legend.set(...mark);
    const words = marks.map(([word]) => word);
    return [
      ...label.length > width ? [label, line("", words)] : [line(label, words)],
      ...after ? wrapped(after, "  after ") : [],
    ];
  });
  return [
    [line("", report.faults.map((fault) => SWEEP_FAULTS[fault].heading)), ...lines],
    [...legend].map(([word, meaning]) => `  ${word.padEnd(CELL)}${meaning}`),
  ];
}

function notTriedLines({ notTried }: Report): string[] {
  if (notTried.length === 0) return [];
  const more = notTried.length - SHOWN.notTried;
  const ids = notTried.slice(0, SHOWN.notTried).map(({ id }) => `  ${id}`);
  return ["Not tried:", ...ids, ...more > 0 ? [`  and ${more} more, which report.json lists`] : []];
}

/** What happened, the attempts, the output, the fix and the replay. */
export function problemLines(trial: TrialResult, { replay }: Report): string[] {
  const { headline, details, timeline, laterAttempts, lastLines, fix } = trial;
  const later = laterAttempts + Math.max(0, timeline.length - SHOWN.attempts);
  const quoted = (lines: string[]): string[] =>
    lines.flatMap((line) => line.match(/.{1,76}/gu)!.slice(0, 2).map((piece) => `  | ${piece}`));
  const output = quoted(lastLines.slice(-CLOSING_LINES));
  const errors = quoted(trial.errorLines);
  return [
    ...[headline, ...details].flatMap((text) => wrapped(text)),
    ...timeline.slice(0, SHOWN.attempts)
      .flatMap(({ atMs, request, result }) =>
        wrapped(`${request}: ${result}`, `${formatDuration(atMs).padStart(9)}  `)
      ),
    ...later > 0 ? [`${" ".repeat(11)}and ${plural(later, "more attempt")}`] : [],
    ...errors.length > 0 ? ["Errors that it prints only under the fault:", ...errors] : [],
    ...output.length > 0 ? ["The command's last lines:", ...output] : ["The command printed nothing."],
    ...fix ? wrapped(fix, "Fix: ") : [],
    "Replay with:",
    `  ${replay(trial)}`,
    ...trial.onReplay ? wrapped(trial.onReplay) : [],
  ];
}

function heading(text: string): string {
  return wrapped(text, "--- ").join("\n");
}
