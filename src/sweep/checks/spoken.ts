import { MARKER } from "../../rules/calls/failures.ts";
import { partsOfTestId } from "../../run/probes/protocol.ts";
import { isErrorLine } from "../runners/output.ts";
import { type Evidence, injectedStatus } from "./check.ts";

const OF_THE_FAULT = new RegExp(
  `${MARKER}|ECONN|fetch failed|socket hang up|timed out|connection (reset|aborted|closed|broken)|remote end closed|: (unexpected )?EOF\\b|` +
    "\\bwarn(ing)?\\b|console\\.error|level\\W+error|could ?n[o']t|unable to|unavailable|giving up|falling back|failed to",
  "i",
);
const LOGGED_ERROR = /\bERROR\b/;

/** A runner's own report of a failure quotes the test's source, and its error. */
const QUOTES = /^(>|E |\d+ ?\||at |File "|\w+ += )/;

/** What a database's driver or pool logs by itself is no word of the app's. */
const DRIVERS = /psycopg\.pool|sqlalchemy\.pool|discarding (closed|broken) connection|\[ioredis\]/;

/** Whether the program has printed or logged something about the failure. A test that fails makes its runner speak of errors too. */
export function wasSpokenOf({ hits, run, baseline, sources }: Evidence): boolean {
  const { passed, error, test } = run;
  const statuses = hits.flatMap((hit) => injectedStatus(hit) ?? []).map((status) =>
    new RegExp(`(?<![\\w.:])${status}(?![\\w.]| ms)`)
  );
  const title = test === null ? undefined : partsOfTestId(test).at(-1);
  const isRunners = (line: string): boolean =>
    !passed && (QUOTES.test(line) || line.includes(title ?? "\n") || !!error?.message.includes(line) ||
      error?.testSite != null && sources.isInFileOf(error.testSite, line));
  return baseline.newLinesIn(run).filter((line) => !isRunners(line) && !DRIVERS.test(line)).some((line) =>
    [OF_THE_FAULT, LOGGED_ERROR, ...statuses].some((words) => words.test(line)) || passed && isErrorLine(line)
  );
}
