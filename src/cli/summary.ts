import { plural } from "../base/words.ts";
import type { LaneReport } from "../run/run_once.ts";

/** More lines of one sort than this are counted, not listed. */
const SHOWN = 20;

/** What `run` prints: for each lane what fired, what never did and what was found; then the verdict and how to replay. */
export function summary([main, ...lanes]: LaneReport[], exitCode: number): string {
  const reports = main.requests > 0 || lanes.length === 0 ? [main, ...lanes] : lanes;
  const found = reports.reduce((count, { verdict }) => count + verdict.findings.length, 0);
  const faultless = reports.every(({ stats }) => stats.rules.every(({ fired }) => fired === 0));
  const verdict = found > 0
    ? `FAILED, with ${plural(found, "finding")}`
    : faultless
    ? "no findings, but no fault fired"
    : "passed";
  return [
    "",
    ...reports.map(section),
    `Verdict: ${verdict}${exitCode === 0 ? "" : ` (the command exited with ${exitCode})`}`,
    `Replay with --seed ${main.seed}${lanes.length > 0 ? ", and each lane's seed in its own config" : ""}`,
  ].join("\n");
}

function section({ lane, seed, requests, stats, verdict }: LaneReport): string {
  const fired = stats.rules.filter((rule) => rule.fired > 0);
  return [
    `${lane ? `Lane ${lane}` : "Default rules"}: ${
      plural(requests, "request")
    }, version ${stats.version}, seed ${seed}`,
    ...some(
      fired.map(({ id, matched, fired, sentence }) => ["fired", `${id}, on ${fired} of ${matched}: ${sentence}`]),
    ),
    ...some(verdict.warnings.map((warning) => ["warning", warning])),
    ...some(verdict.findings.map(({ kind, message }) => ["FINDING", `${kind}: ${message}`])),
  ].join("\n") + "\n";
}

function some(rows: [label: string, text: string][]): string[] {
  const shown = rows.length > SHOWN ? [...rows.slice(0, SHOWN), ["", `and ${rows.length - SHOWN} more`]] : rows;
  return shown.map(([label, text]) => `  ${label.padEnd(8)} ${text}`);
}
