import { isFaulted } from "../../engine/journal/record.ts";
import type { TestRun } from "../observation.ts";
import { type Check, type Evidence, isSafeToRepeat, sentence } from "./check.ts";

/** The test failed where a retry was safe and would have got through. */
export const retry: Check = (evidence) => {
  const { trial, hits, run } = evidence;
  if (run.passed || excuseFor(evidence) !== undefined) return [];
  const given = hits.find(({ wasRetried }) => !wasRetried);
  if (!given) return [];
  return [{
    kind: "not-retried",
    level: "advice",
    outcome: "failed",
    record: given.record,
    cause: "site",
    proof: "traffic",
    headline: sentence(trial, "is not retried", given.call.endpoint.id),
    details: [`${howItFailed(run)} The call was safe to repeat, and a second attempt would have got through.`],
    fix: given.form.retryFix ?? "Retry the call a few times, with a pause that grows.",
  }];
};

export function howItFailed({ test, exitCode }: TestRun): string {
  return test === null ? `The command exited with ${exitCode}.` : "The test failed.";
}

/** Why no retry could be expected to save a test that failed. */
export function excuseFor({ hits, run, baseline }: Evidence): string | undefined {
  if (hits.some(({ fault }) => fault.course === "lasts")) {
    return "No retry gets past a fault that lasts, so that is no bug.";
  }
  if (hits.some(({ fault }) => fault.course !== "passes")) return "To report such an answer as a failure is no bug.";
  // A dropped HTTP/2 connection takes its other calls with it.
  const lostAnother = run.records.some((one) => one.outcome === "dropped" && !isFaulted(one) && !isSafeToRepeat(one));
  if (lostAnother || hits.some(({ record }) => !isSafeToRepeat(record))) {
    return "A write with no idempotency key is not safe to repeat, so giving up is no bug.";
  }
  return baseline.passes ? undefined : "It does so without the last fault too.";
}
