import { plural } from "../base/words.ts";
import type { Config } from "../rules/config/schema.ts";
import { clientNotes, noTraffic, probeNotes } from "../run/advice.ts";
import type { LaneReport } from "../run/lane_reports.ts";
import type { RunReport } from "../run/run_once.ts";
import { counted } from "../engine/verdict/junit.ts";

/** More lines of one sort than this are counted, not listed. */
const SHOWN = 20;

type Row = [label: string, text: string];

/** What `run` prints: the findings, then for each lane what fired and what never did, then the verdict and how to replay. */
export function summary(report: RunReport, config: Config, strict: boolean, unrun: string[]): string {
  const [main, ...named] = report.lanes;
  const clean = named.filter(({ findings, warnings }) => findings.length + warnings.length === 0);
  const notable = named.filter((lane) => !clean.includes(lane));
  const showsMain = main.requests > 0 || main.warnings.length > 0;
  const blocks = [
    findingLines(report.lanes),
    ...[...showsMain ? [main] : [], ...notable.slice(0, SHOWN)].map(laneLines),
    notable.length > SHOWN ? [`And ${plural(notable.length - SHOWN, "more lane")} with findings or warnings.`] : [],
    clean.length > 0 ? [cleanLine(clean)] : [],
    sum(report.lanes, "requests") === 0 ? [noTraffic(config)] : [],
    [...clientNotes(report), ...probeNotes(report.probes), ...unrun],
    [`Verdict: ${verdictWords(report, strict, unrun.length > 0)}`, ...replayLines(report.lanes)],
  ];
  return `\n${blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n")}`;
}

function sum(lanes: readonly LaneReport[], key: "requests" | "tested" | "faulted"): number {
  return lanes.reduce((total, lane) => total + lane[key], 0);
}

function findingLines(lanes: readonly LaneReport[]): string[] {
  const all = lanes.flatMap(({ lane, findings }) => findings.map((finding) => ({ lane, finding })));
  return [...new Set(all.map(({ finding }) => finding.kind))].flatMap((kind) => {
    const found = all.filter(({ finding }) => finding.kind === kind);
    const rows = found.map((
      { lane, finding },
    ): Row => ["FINDING", `${kind}: ${counted(finding)}${lane && `, in lane ${lane}`}`]);
    const fixes = new Set(found.map(({ finding }) => finding.fix));
    return [...rowLines(rows), ...rowLines([...fixes].map((fix) => ["fix", fix]))];
  });
}

function laneLines({ lane, seed, requests, stats, warnings }: LaneReport): string[] {
  const name = lane ? `Lane ${lane}` : "Default rules";
  const fired = stats.rules.filter((rule) => rule.fired > 0);
  return [
    `${name}: ${plural(requests, "request")}, version ${stats.version}, seed ${seed}`,
    ...rowLines(
      fired.map(({ id, matched, fired, sentence }) => ["fired", `${id}, on ${fired} of ${matched}: ${sentence}`]),
    ),
    ...rowLines(warnings.map((warning) => ["warning", warning])),
  ];
}

function cleanLine(lanes: readonly LaneReport[]): string {
  const traffic = `${plural(sum(lanes, "requests"), "request")}, faults on ${sum(lanes, "faulted")}`;
  return `${plural(lanes.length, "lane")} with no finding and no warning: ${traffic}`;
}

function verdictWords({ lanes, exitCode }: RunReport, strict: boolean, missesTest: boolean): string {
  const found = lanes.flatMap(({ findings }) => findings).length;
  const warnings = lanes.flatMap((lane) => lane.warnings).length;
  const exited = `the command exited with ${exitCode}`;
  if (found > 0) return `FAILED, with ${plural(found, "finding")}${exitCode === 0 ? "" : ` (${exited})`}`;
  if (exitCode !== 0) return `FAILED: no findings, but ${exited}`;
  if (missesTest) return "FAILED: no findings, but a test that --test names did not run";
  if (strict && warnings > 0) return `FAILED under --strict, with ${plural(warnings, "warning")}`;
  if (sum(lanes, "tested") === 0) return "nothing was tested";
  return sum(lanes, "faulted") === 0 ? "no findings, but no fault fired" : "passed";
}

function replayLines(lanes: readonly LaneReport[]): string[] {
  const unrepeatable = lanes.find((lane) => lane.unrepeatable)?.unrepeatable;
  return [
    `Replay with --seed ${lanes[0].seed}${lanes.length > 1 ? ", and each lane's seed in its own config" : ""}`,
    ...unrepeatable
      ? [`  That will not hold for URLs that change from run to run, since draws depend on the URL: ${unrepeatable}`]
      : [],
    ...lanes.some(({ isTimed }) => isTimed) ? ["  That will not hold for time windows, which go by the clock."] : [],
  ];
}

function rowLines(rows: Row[]): string[] {
  const shown = rows.length > SHOWN ? [...rows.slice(0, SHOWN), ["", `and ${rows.length - SHOWN} more`]] : rows;
  return shown.map(([label, text]) => `  ${label.padEnd(8)} ${text}`);
}
