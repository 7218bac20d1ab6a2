import { formatDuration, plural } from "../../base/words.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { TestRun } from "../observation.ts";
import { whereLimitIsTaken } from "./callers_limit.ts";
import { type Check, type Evidence, type Hit, sentence, type Sign, whatRan } from "./check.ts";
import { hasStoppedCalling, waitingHit } from "./long_timeout.ts";

/** How runtimes say that nothing is left which could settle a promise, or wake a goroutine. */
const NEVER_SETTLES =
  /Promise resolution is still pending|Promise returned by test never resolved|unsettled top-level await|Top-level await promise never resolved|all goroutines are asleep/;

/** Node's exit code for the same. */
const UNSETTLED = 13;

const SETTLE = "Make sure that this failure ends the wait for the request, and that the error reaches the caller.";

type Words = Pick<Sign, "headline" | "fix" | "details">;

/** The test did not end. */
export const hang: Check = (evidence) => {
  const { trial, run, hits } = evidence;
  const common = { kind: "hang", level: "bug", cause: "site" } as const;
  if (isAbandoned(run)) {
    const details = [`${whatRan(run)} was left waiting, with nothing that could have woken it.`];
    const headline = sentence(trial, "never settles", hits[0].call.endpoint.id);
    return [{ ...common, outcome: "hung", proof: "error", record: hits[0].record, headline, details, fix: SETTLE }];
  }
  if (!run.timedOut) return [];
  const waiting = waitingHit(evidence);
  const { details, ...words } = waiting ? waitingWords(waiting, evidence) : runningWords(evidence);
  const taker = waiting && whereLimitIsTaken(waiting.record, evidence.sources);
  if (taker) details.push(`The limit seems to be the caller's to give, by way of ${taker}, and the test gives none.`);
  const mayBeTests = !waiting && run.test !== null && evidence.baseline.isAlwaysRefused(hits[0].record);
  if (mayBeTests) details.push("It tests an error's path, and may itself be waiting for that very error.");
  return [{
    ...common,
    ...words,
    level: taker || mayBeTests ? "advice" : "bug",
    outcome: "hung",
    record: (waiting ?? hits[0]).record,
    proof: waiting ? "traffic" : "ending",
    details: [`${whatRan(run)} was still running after ${formatDuration(run.durationMs)}, and was ended.`, ...details],
    onReplay: "It has no time limit, so end it with Ctrl-C.",
  }];
};

function isAbandoned({ test, passed, timedOut, result, exitCode, error, output }: TestRun): boolean {
  if (passed || timedOut) return false;
  return NEVER_SETTLES.test(error?.message ?? output) || result === "unfinished" && exitCode === 0 ||
    test === null && exitCode === UNSETTLED && output.trim() === "";
}

function waitingWords({ record, call }: Hit, { trial }: Evidence): Words {
  const limitMs = record.origin?.timeoutMs;
  const headline = sentence(trial, `still waits after ${formatDuration(record.durationMs)}`, call.endpoint.id);
  const isInBody = record.status !== null;
  const fix = `Give the request a timeout${isInBody ? " that also covers the reading of its body" : ""}.`;
  if (limitMs === undefined) {
    return {
      headline,
      details: [],
      fix: `${fix} If it has one that is longer than this, raise the sweep's --timeout.`,
    };
  }
  const detail = limitMs === null || record.origin?.isLastResort
    ? `Its client has no timeout${limitMs ? ` but its library's last resort, ${formatDuration(limitMs)}` : ""}.`
    : `Its client's timeout of ${formatDuration(limitMs)} did not end this wait.`;
  return { headline, details: [detail], fix };
}

function runningWords(evidence: Evidence): Words {
  const { trial, hits, run } = evidence;
  const attempts = run.records.filter(({ callId }) => callId === hits[0].record.callId);
  return { headline: sentence(trial, "does not end", whatRan(run)), details: [], fix: fixFor(attempts, evidence) };
}

function fixFor(attempts: TrafficRecord[], evidence: Evidence): string {
  if (attempts.length > 2 && !hasStoppedCalling(evidence)) {
    return `Stop retrying after a few attempts or a deadline; it had made ${plural(attempts.length, "attempt")}. ` +
      "If it does stop, raise the sweep's --timeout.";
  }
  return attempts[1]?.outcome === "forwarded"
    ? "The retry got through, so look for what the failed attempt left open: " +
      "a response that is never read or closed can keep a process alive."
    : SETTLE;
}
