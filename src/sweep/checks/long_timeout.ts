import { chosenTimeoutOf } from "../../base/origin.ts";
import { formatDuration } from "../../base/words.ts";
import { SHORTEST_TIMER_MS } from "../../run/probes/protocol.ts";
import type { Timer } from "../../run/probes/report.ts";
import { type Check, type Evidence, type Hit, sentence, type Sign, whatRan } from "./check.ts";
import { MAX_ATTEMPTS, wasProgressing } from "./progress.ts";

/** A client that gives up only after this long has a long timeout. */
export const LONG_MS = 15_000;

/** How far a request's clock and its run's may differ, and how long before or after a request its timer is set. */
const CLOCK_MS = 10;
const TIMER_MS = 2000;

/** How much later than its client the proxy may learn that a request is over. */
const LAG_MS = 50;

/** The test took too long, and there is reason to think that it would have ended. */
export const longTimeout: Check = (evidence) => {
  const { trial, hits, run, baseline } = evidence;
  const waiting = waitingHit(evidence);
  const hit = waiting ?? hits.find(({ record }) => record.waitedMs > LONG_MS && !run.timedOut);
  const limitMs = waiting ? limitOf(waiting, evidence) : hit?.record.waitedMs;
  const common = { kind: "long-timeout", level: "advice", cause: "site", proof: "traffic" } as const;
  if (hit && limitMs) {
    return [{
      ...common,
      outcome: waiting ? "hung" : run.passed ? "survived" : "failed",
      record: hit.record,
      headline: sentence(trial, `waits for up to ${formatDuration(limitMs)}`, hit.call.endpoint.id),
      details: waiting
        ? [`Its client gives up after ${formatDuration(limitMs)}, which the sweep did not wait for.`]
        : [],
      fix: "If its callers cannot wait that long, shorten the timeout. To see what happens then, raise --timeout.",
    }];
  }
  if (!run.timedOut || waiting || !hits.every(({ record }) => wasProgressing(record, run, baseline))) {
    return pausing(evidence);
  }
  return [{
    ...common,
    outcome: "hung",
    proof: "ending",
    record: hits[0].record,
    headline: sentence(trial, "runs out of time", whatRan(run)),
    details: ["It was still making progress, so this may be no fault of the client: pauses between retries add up."],
    fix: "Give it longer with --timeout, or shorten the client's pauses in tests.",
  }];
};

/** The fault that still held its request when the run was ended. */
export function waitingHit({ hits, run }: Evidence): Hit | undefined {
  const endedAt = run.startedAt + run.durationMs - CLOCK_MS;
  return run.timedOut ? hits.find(({ record }) => record.start + record.durationMs > endedAt) : undefined;
}

/** A limit that has already passed does not cover this wait, as one for the headers does not cover the body. */
function limitOf({ record }: Hit, evidence: Evidence): number | undefined {
  const own = chosenTimeoutOf(record.origin);
  if (own && own > record.durationMs) return own;
  return pendingTimers(record.start, evidence).find(({ isSleep }) => !isSleep)?.ms;
}

/** A client that has set itself a long pause after a failure is not hung. */
function pausing(evidence: Evidence): Sign[] {
  const { trial, hits: [{ record, call }], run } = evidence;
  const last = run.records.at(-1)!;
  const endedAt = last.start + last.durationMs;
  // A sleep that began before the failure is that of some work in the background.
  const follows = ({ isSleep, setAt }: Timer): boolean =>
    !isSleep || setAt > Math.max(last.start + 1, endedAt - LAG_MS);
  const pauseMs = run.timedOut && !waitingHit(evidence) && pendingTimers(endedAt, evidence).find(follows)?.ms;
  if (!pauseMs || run.records.filter(({ callId }) => callId === record.callId).length >= MAX_ATTEMPTS) return [];
  return [{
    kind: "long-timeout",
    level: "advice",
    outcome: "hung",
    record,
    cause: "site",
    proof: "traffic",
    headline: sentence(trial, `is followed by a pause of ${formatDuration(pauseMs)}`, call.endpoint.id),
    details: ["The sweep did not wait for its end."],
    fix: "If its callers cannot wait that long, shorten the pause. To see what happens then, raise --timeout.",
  }];
}

/** Whether a run that was ended had made its last attempt, and was not just pausing before the next. */
export function hasStoppedCalling(evidence: Evidence): boolean {
  const { timedOut, records, startedAt, durationMs } = evidence.run;
  const ends = records.map((record) => record.start + record.durationMs);
  const pausesMs = records.slice(1).map(({ start }, i) => start - ends[i]);
  const quietMs = startedAt + durationMs - ends.at(-1)!;
  return timedOut && quietMs > Math.min(SHORTEST_TIMER_MS, durationMs / 2) && pausesMs.every((ms) => ms < quietMs) &&
    pendingTimers(ends.at(-1)!, evidence).length === 0;
}

/** The timers that were set around that time, and were still to fire when the run was ended. */
function pendingTimers(around: number, { run }: Evidence): Timer[] {
  const endedAt = run.startedAt + run.durationMs - CLOCK_MS;
  return run.timers.filter(({ ms, setAt, clearedAt = Infinity }) =>
    Math.abs(setAt - around) < TIMER_MS && Math.min(clearedAt, setAt + ms) > endedAt
  );
}
