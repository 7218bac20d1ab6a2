import type { Finding } from "../../base/api.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { counted } from "../../engine/verdict/junit.ts";
import { firstRecordOf } from "../observation.ts";
import { type Check, type Evidence, sentence } from "./check.ts";

/** How long after a `Retry-After` of 1 s the retry of a client that obeys it comes. */
const OBEDIENT_MS = { from: 950, to: 2500 };

/** More findings than this are not looked into. Each takes a pass over the traffic. */
const MAX_FINDINGS = 20;

const WORDS: Record<Finding["kind"], string> = {
  "duplicate-write": "is written twice",
  "ignored-retry-after": "is retried before Retry-After allows",
  "no-backoff": "is retried with no pause",
  "too-many-attempts": "is attempted too often",
  "no-timeout": "is waited for too long",
  "retried-permanent-error": "is retried in vain",
  "no-jitter": "is retried with no jitter",
};

/** The verdict has a finding that it does not have without the faults. */
export const verdict: Check = (evidence) => {
  const { trial, run, baseline, endpoints } = evidence;
  return run.findings.filter((finding) => !baseline.has(finding, run)).slice(0, MAX_FINDINGS).flatMap((finding) => {
    const record = firstRecordOf(finding, run) ?? evidence.hits[0].record;
    return isExplainedByRepeats(finding, record, evidence) ? [] : {
      kind: finding.kind,
      level: "bug",
      outcome: "finding",
      record,
      isOfSite: finding.kind !== "duplicate-write",
      isInTraffic: true,
      headline: sentence(trial, WORDS[finding.kind], endpoints.of(record)?.id),
      details: [`${finding.kind}: ${counted(finding)}.`],
      fix: finding.fix,
      finding,
    };
  });
};

/** A test may make the same call several times, and to the verdict the next one looks like a retry. */
function isExplainedByRepeats(finding: Finding, first: TrafficRecord, { run, baseline, expect }: Evidence): boolean {
  const repeats = baseline.repeatsOf(first, run);
  if (repeats === 1) return false;
  const attempts = run.records.filter(({ callId }) => callId === first.callId);
  const isObedient = ({ start }: TrafficRecord): boolean => {
    const pauseMs = start - first.start - first.durationMs;
    return pauseMs >= OBEDIENT_MS.from && pauseMs <= OBEDIENT_MS.to;
  };
  switch (finding.kind) {
    case "duplicate-write":
      return attempts.filter(({ reachedUpstream }) => reachedUpstream).length <= repeats;
    case "ignored-retry-after":
      return attempts.length <= repeats || attempts.some(isObedient);
    case "retried-permanent-error":
      return attempts.length <= repeats;
    case "no-backoff":
      return attempts.length <= repeats * 4;
    case "too-many-attempts":
      return attempts.length <= repeats * expect.maxAttempts!;
    default:
      return false;
  }
}
