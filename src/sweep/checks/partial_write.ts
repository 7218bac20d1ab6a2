import type { TrafficRecord } from "../../engine/journal/record.ts";
import { type Check, isSameStep, recordsAfter, sentence } from "./check.ts";
import { isAccepted, isTelemetry } from "./writes.ts";

/** The request that follows is the same write, at its new address. */
const isRedirected = ({ status, upstreamStatus }: TrafficRecord): boolean =>
  [301, 302, 303].includes(upstreamStatus ?? status ?? 200);

/** One step of the app made some of its writes and not the rest, failed, and took nothing back. */
export const partialWrite: Check = ({ trial, hits, run, baseline, endpoints }) => {
  const [hit] = hits;
  if (run.passed || trial.faults.length > 1) return [];
  const isOwn = (record: typeof hit.record): boolean => isSameStep(record, hit.record) && !isTelemetry(record);
  const [done, missing] = [
    run.records.filter((record) => isAccepted(record) && !isRedirected(record)).find(isOwn),
    baseline.writes.missingIn(run.records).find(isOwn),
  ];
  const isTakenBack = recordsAfter(hit, run).some((record) =>
    record.effect !== "read" && !baseline.calls(record) && !isTelemetry(record)
  );
  if (!done || !missing || isTakenBack || endpoints.of(done) === endpoints.of(missing)) return [];
  const [doneId, missingId] = [done, missing].map((record) => endpoints.of(record)?.id ?? record.method);
  return [{
    kind: "partial-write",
    level: "advice",
    outcome: "failed",
    record: done,
    cause: "caller",
    proof: "traffic",
    headline: sentence(trial, `is left without its ${missingId}`, doneId),
    details: [`The upstream took ${doneId} and never ${missingId}, and nothing was sent to take the first back.`],
    fix: "Undo the first write when the second fails, or make it safe to run the whole step again.",
  }];
};
