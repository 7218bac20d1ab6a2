import type { TrafficRecord } from "../../engine/journal/record.ts";
import { sitesOf } from "./callers.ts";

/** A browser holds a read back until an equal one has its answer. */
const AT_ONCE_MS = 100;

/**
 * React's strict mode has a page make each read twice and heed only the second, so a fault on the first alone would test
 * nothing. `later` are the test's requests after the sample.
 */
export function copiesOf(sample: TrafficRecord, later: readonly TrafficRecord[]): number | undefined {
  if (sample.origin?.page !== "call" || sample.effect !== "read") return undefined;
  const next = later.find(({ callId }) => callId === sample.callId);
  const isCopy = next && sitesOf(next).join() === sitesOf(sample).join() &&
    next.start < sample.start + sample.durationMs + AT_ONCE_MS;
  return isCopy ? 2 : undefined;
}
