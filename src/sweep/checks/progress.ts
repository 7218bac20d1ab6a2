// Tells a test that is getting through its calls from one that is going round in circles.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Baseline } from "./baseline.ts";
import type { TestRun } from "../observation.ts";

/** The most attempts at a call that still look like a client which will give up. */
export const MAX_ATTEMPTS = 10;

/** A run whose last request is older than this had fallen silent. */
const RECENT_MS = 10_000;

/** Counts a run's requests against those that the test makes anyway. */
export class Progress {
  readonly #baseline: Baseline;
  readonly #counts = new Map<unknown, number>();

  constructor(baseline: Baseline) {
    this.#baseline = baseline;
  }

  /** Whether this request is progress. Its endpoint is counted too, since a retry with a new nonce looks like a new call. */
  add(record: TrafficRecord): boolean {
    const { endpoint, requests, repeats } = this.#baseline.usualFor(record);
    if (record.callId !== null && !this.#count(record.callId, repeats)) return false;
    return this.#count(endpoint, requests);
  }

  #count(key: unknown, usual: number): boolean {
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    return count <= usual * MAX_ATTEMPTS;
  }
}

/** Whether a run that was ended had left its first faulted request behind, and was still at work on later calls. */
export function wasProgressing(faulted: TrafficRecord, run: TestRun, baseline: Baseline): boolean {
  const progress = new Progress(baseline);
  const last = run.records.at(-1)!;
  const isProgress = run.records.map((record) => progress.add(record)).at(-1);
  const quietMs = run.startedAt + run.durationMs - last.start;
  if (!isProgress || last === faulted || quietMs > Math.min(RECENT_MS, run.durationMs / 2)) return false;
  const [first, latest] = [baseline.usualFor(faulted), baseline.usualFor(last)];
  // Where the tests repeat a call, the next test's cannot be told from a retry.
  if (last.callId === faulted.callId) return first.repeats > 1;
  if (latest.endpoint === first.endpoint && first.requests === 1) return false;
  return run.records.findLastIndex(({ callId }) => callId === faulted.callId) <
    run.records.findIndex(({ callId }) => callId === last.callId);
}
