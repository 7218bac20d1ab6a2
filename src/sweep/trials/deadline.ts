import type { Baseline } from "../checks/baseline.ts";
import { Progress } from "../checks/progress.ts";
import type { TestId } from "../observation.ts";
import type { Deadline } from "../runners/runner.ts";

/** For a client's timeouts and pauses, on top of what a test takes anyway. */
const WAITS_MS = 15_000;

/** For a runner to print its report and exit, on top of that. */
const EXIT_MS = 3000;

/** How many times its usual limit a run may take while it makes progress. */
const MAX_STRETCH = 10;

/** How long a run may take. */
export interface TimeLimit {
  /** What it takes with no fault. */
  cleanMs: number;
  timeoutMs: number;
  /** Past that, it goes on until it has made no progress for this long, or until `maxMs`. */
  quietMs: number;
  maxMs: number;
}

export function fixedLimit(cleanMs: number, timeoutMs: number): TimeLimit {
  return { cleanMs, timeoutMs, quietMs: 0, maxMs: timeoutMs };
}

/** `expectedWaitMs` is the client's own timeout, where the config names it. */
export function defaultLimit(cleanMs: number, expectedWaitMs = 0): TimeLimit {
  const quietMs = cleanMs + WAITS_MS + expectedWaitMs;
  const timeoutMs = 2 * cleanMs + quietMs;
  return { cleanMs, timeoutMs, quietMs, maxMs: MAX_STRETCH * timeoutMs };
}

export interface Timed {
  id: TestId;
  limit: TimeLimit;
  baseline: Baseline;
}

/**
 * Under an outage every call backs off in turn, and a correct client's pauses add up to more than any fixed limit. A start
 * that is slower than usual, by up to `startMs`, is not held against the client.
 */
export function deadlineFor({ id, limit, baseline }: Timed, startMs = limit.timeoutMs): Deadline {
  const { cleanMs, timeoutMs, quietMs, maxMs } = limit;
  const progress = new Progress(baseline);
  let lateMs: number | undefined;
  let [limitMs, overMs] = [timeoutMs, Infinity];
  return {
    get atMs(): number {
      return Math.min(overMs, limitMs + (lateMs ?? startMs));
    },
    onFault(elapsedMs): void {
      lateMs ??= Math.max(0, elapsedMs - cleanMs);
    },
    onRecord(record, elapsedMs): void {
      if (progress.add(record)) limitMs = Math.min(maxMs, Math.max(limitMs, elapsedMs - (lateMs ?? 0) + quietMs));
    },
    onEvent(event, elapsedMs): void {
      // A request that the test gave up on can keep its process alive.
      if (event.type === "test-end" && event.test === id) overMs = elapsedMs + cleanMs + EXIT_MS;
    },
  };
}
