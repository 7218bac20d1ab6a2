import type { Finding } from "../../base/api.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { toAttempt } from "../../engine/verdict/attempt.ts";
import { ALWAYS_CHECKED, counted } from "../../engine/verdict/junit.ts";
import { firstRecordOf } from "../observation.ts";
import { type Check, type Evidence, sentence } from "./check.ts";
import { unlessSdks } from "./sdk.ts";
import { isTelemetry } from "./writes.ts";

/** How long after its `Retry-After` the retry of a client that obeys it comes. */
const OBEDIENT_MS = { from: -50, to: 1500 };

/** More findings than this are not looked into. Each takes a pass over the traffic. */
const MAX_FINDINGS = 20;

const WORDS: Partial<Record<Finding["kind"], string>> = {
  "ignored-retry-after": "is retried before Retry-After allows",
  "no-backoff": "is retried with no pause",
  "too-many-attempts": "is attempted too often",
  "no-timeout": "is waited for too long",
  "retried-permanent-error": "is retried in vain",
  "no-jitter": "is retried with no jitter",
};

const ABOUT_LOOPS = ["no-backoff", "too-many-attempts", "no-timeout"];

/** The verdict has a finding that it does not have without the faults. An SDK's retries are excused, but not from what the config expects. */
export const verdict: Check = (evidence) => {
  const { trial, run, baseline, endpoints } = evidence;
  // A loop that never ends is one bug, whatever else is wrong with it.
  const isNew = (finding: Finding): boolean =>
    finding.kind in WORDS && !baseline.has(finding, run) && !(run.timedOut && ABOUT_LOOPS.includes(finding.kind));
  return run.findings.filter(isNew).slice(0, MAX_FINDINGS).flatMap((finding) => {
    const record = firstRecordOf(finding, run) ?? evidence.hits[0].record;
    return isExplainedByRepeats(finding, record, evidence) ? [] : unlessSdks(
      {
        kind: finding.kind,
        level: ALWAYS_CHECKED.includes(finding.kind) && isTelemetry(record) ? "advice" : "bug",
        outcome: "finding",
        record,
        cause: "site",
        proof: "traffic",
        headline: sentence(trial, WORDS[finding.kind]!, endpoints.of(record)?.id),
        details: [`${counted({ ...finding, site: undefined, test: undefined })}.`],
        fix: finding.fix,
        finding,
      },
      ALWAYS_CHECKED.includes(finding.kind)
        ? run.records.filter(({ id }) => finding.entries.slice(1).includes(id))
        : [],
    );
  });
};

/** A test may make the same call several times, and to the verdict the next one looks like a retry. */
function isExplainedByRepeats(finding: Finding, first: TrafficRecord, { run, baseline, rules }: Evidence): boolean {
  const repeats = baseline.repeatsOf(first, run);
  if (repeats === 1) return false;
  const attempts = run.records.filter(({ callId }) => callId === first.callId);
  const isObedient = ({ start }: TrafficRecord): boolean => {
    const pauseMs = start - first.start - first.durationMs - (toAttempt(first).retryAfterMs ?? 0);
    return pauseMs >= OBEDIENT_MS.from && pauseMs <= OBEDIENT_MS.to;
  };
  switch (finding.kind) {
    case "ignored-retry-after":
      return attempts.length <= repeats || attempts.some(isObedient);
    case "retried-permanent-error":
      return attempts.length <= repeats;
    case "no-backoff":
      return attempts.length <= repeats * 4;
    case "too-many-attempts":
      return attempts.length <= repeats * rules.expect.maxAttempts!;
    default:
      return false;
  }
}
