import { MARKER } from "../../rules/calls/failures.ts";
import { isErrorLine } from "../runners/output.ts";
import { type Evidence, injectedStatus } from "./check.ts";

const OF_THE_FAULT = new RegExp(
  `${MARKER}|\\bwarn(ing)?\\b|console\\.error|^ERROR\\b|level=error|ECONN|fetch failed|socket hang up|timed? ?out\\b|` +
    "connection (reset|aborted|closed|broken)|remote end closed|unexpected EOF|: EOF\\b",
  "i",
);
const OF_TROUBLE = /could ?n[o']t|can ?n[o']t|unable|unavailable|skipp(ed|ing) \w|dropp(ed|ing)|giving up|gave up/i;

/** A runner's own report of a failure quotes the test's source. */
const QUOTES_SOURCE = /^(>|E |\d+ ?\||at |File ")/;

/** Whether the program has printed or logged something about the failure. A test that fails makes its runner speak of errors too. */
export function wasSpokenOf({ hits, run, baseline }: Evidence): boolean {
  const statuses = hits.flatMap((hit) => injectedStatus(hit) ?? []).map((status) =>
    new RegExp(`(?<![\\w.:])${status}(?![\\w.]| ms)`)
  );
  return baseline.newLinesIn(run).some((line) =>
    !QUOTES_SOURCE.test(line) && !/^\w+ ?=|[(=]timeout/.test(line) &&
    (OF_THE_FAULT.test(line) || OF_TROUBLE.test(line) || statuses.some((status) => status.test(line)) ||
      run.passed && isErrorLine(line))
  );
}
