import type { Finding } from "../base/api.ts";
import type { Expectations } from "../rules/config/verdict_schema.ts";
import { isFaulted, type TrafficRecord } from "../engine/journal/record.ts";
import { type Baseline, firstRecordOf } from "./baseline.ts";
import type { Endpoint, Endpoints } from "./endpoints.ts";
import { SWEEP_FAULTS } from "./faults.ts";
import { wasProgressing } from "./headway.ts";
import { type Observation, passed } from "./observe.ts";
import { type Injection, ruleName, testedBy, type Trial } from "./trial.ts";

export type Outcome = "not-reached" | "flaky" | "hung" | "finding" | "failed" | "unnoticed" | "survived";

/** A fault that fired, and the first request that met it. */
export interface Hit extends Injection {
  record: TrafficRecord;
  /** Whether its call was made more often than the tests make it anyway. */
  wasRetried: boolean;
  /** Whether its write arrived and another came on top, which may be a retry in which something has changed. */
  mayBeDoubled: boolean;
}

export interface Grade {
  outcome: Outcome;
  problem: boolean;
  findings: Finding[];
  /** Of the faults that the trial is about. */
  hits: Hit[];
  /** If it is `hung`: whether more time might have seen it through. */
  wasProgressing?: boolean;
  /** If it is `not-reached`: a fault that its endpoint did not meet, and the request of another that did, if any. */
  miss?: Injection & { stray?: TrafficRecord };
}

/** How long after a `Retry-After` of 1 s the retry of a client that obeys it comes. */
const OBEDIENT_MS = { from: 950, to: 2500 };

/** More findings than this are not looked into. Each takes a pass over the traffic. */
const MAX_FINDINGS = 20;

export function grade(
  trial: Trial,
  run: Observation,
  baseline: Baseline,
  endpoints: Endpoints,
  expect: Expectations,
): Grade {
  const landings = trial.faults.map((injection, i) => {
    const rule = ruleName(injection, i);
    const met = run.records.filter(({ results }) => results.some((one) => one.rule === rule && one.state === "fired"));
    const record = met.find((one) => isOwn(one, injection.endpoint, endpoints));
    return { injection, record, stray: record ? undefined : met.at(0) };
  });
  const missed = (miss: Grade["miss"]): Grade => ({
    outcome: "not-reached",
    problem: false,
    findings: [],
    hits: [],
    miss,
  });
  // A fault that landed elsewhere makes this another trial than it claims to be.
  const strayed = landings.find(({ stray }) => stray);
  if (strayed) return missed({ ...strayed.injection, stray: strayed.stray });
  const unmet = testedBy(trial).find((_, i) => !landings[trial.revealing + i].record);
  const hits = landings.flatMap(({ injection, record }, i) => {
    if (!record || i < trial.revealing) return [];
    const attempts = run.records.filter(({ callId }) => callId === record.callId);
    const isKeyRepeated = attempts.some((other) =>
      other !== record && other.keys.some((key) => record.keys.includes(key))
    );
    const wasRetried = isKeyRepeated || attempts.length > baseline.repeatsOf(record, run);
    const mayBeDoubled = !wasRetried && record.reachedUpstream && !isSafeToRepeat(record) &&
      baseline.extraWrite(injection.endpoint, run);
    return { ...injection, record, wasRetried, mayBeDoubled };
  });
  if (hits.length === 0) return missed(unmet);
  const findings = run.findings.filter((finding) => !baseline.has(finding, run)).slice(0, MAX_FINDINGS)
    .filter((finding) => !isExplainedByRepeats(finding, run, baseline, expect));
  const graded = (outcome: Outcome, problem: boolean): Grade => ({ outcome, problem, findings, hits });
  if (run.timedOut) {
    return {
      ...graded("hung", true),
      wasProgressing: hits.every(({ record }) => wasProgressing(record, run, baseline)),
    };
  }
  if (findings.length > 0) return graded("finding", true);
  if (!passed(run)) return graded("failed", baseline.passes && hits.every(couldBeRetried) && !lostAnotherWrite(run));
  const isLost = ({ endpoint, record }: Hit): boolean => !record.reachedUpstream && baseline.lostWrite(endpoint, run);
  if (hits.some(isLost)) return graded("unnoticed", true);
  return unmet ? missed(unmet) : graded("survived", false);
}

/**
 * Whether a request that an endpoint's rule matched belongs to that endpoint. One that no endpoint claims has an id that
 * does not look like one.
 */
function isOwn(record: TrafficRecord, endpoint: Endpoint, endpoints: Endpoints): boolean {
  const known = endpoints.of(record);
  return known ? known === endpoint : record.operation === endpoint.operation;
}

/** Whether a retry would have saved the call, and would have been safe. */
function couldBeRetried({ fault, record }: Hit): boolean {
  return !SWEEP_FAULTS[fault].lasts && isSafeToRepeat(record);
}

export function isSafeToRepeat({ effect, keys }: TrafficRecord): boolean {
  return effect !== "write" || keys.length > 0;
}

/** Whether a dropped HTTP/2 connection took with it a neighbour that could not be retried. */
export function lostAnotherWrite({ records }: Observation): boolean {
  return records.some((record) => record.outcome === "dropped" && !isFaulted(record) && !isSafeToRepeat(record));
}

/**
 * Tests often make the same call several times, and to the verdict the next test's looks like a retry. The baseline tells
 * how many there are anyway.
 */
function isExplainedByRepeats(finding: Finding, run: Observation, baseline: Baseline, expect: Expectations): boolean {
  const first = firstRecordOf(finding, run);
  const repeats = first ? baseline.repeatsOf(first, run) : 1;
  if (!first || repeats === 1) return false;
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
