import type { TrafficRecord } from "../engine/journal/record.ts";
import type { Baseline } from "./baseline.ts";
import { Headway } from "./headway.ts";
import type { Deadline } from "./observe.ts";

/** For a client's timeouts and pauses, on top of what the tests take anyway. */
const WAITS_MS = 15_000;

/** How many times its usual limit a run may take while it makes progress. */
const MAX_STRETCH = 10;

/** How long a run may take. */
export interface TimeLimit {
  timeoutMs: number;
  /** Past that, it goes on until it has made no progress for this long, or until `maxMs`. */
  quietMs: number;
  maxMs: number;
}

export function fixedLimit(timeoutMs: number): TimeLimit {
  return { timeoutMs, quietMs: 0, maxMs: timeoutMs };
}

/** `expectedWaitMs` is the client's own timeout, where the config names it. */
export function defaultLimit(cleanMs: number, expectedWaitMs = 0): TimeLimit {
  const quietMs = cleanMs + WAITS_MS + expectedWaitMs;
  const timeoutMs = 2 * cleanMs + quietMs;
  return { timeoutMs, quietMs, maxMs: MAX_STRETCH * timeoutMs };
}

/** Under an outage every test backs off in turn, and a correct client's pauses add up to more than any fixed limit. */
export function deadlineFor({ timeoutMs, quietMs, maxMs }: TimeLimit, baseline: Baseline): Deadline {
  const headway = new Headway(baseline);
  const deadline = {
    atMs: timeoutMs,
    see(record: TrafficRecord, elapsedMs: number): void {
      if (headway.add(record)) deadline.atMs = Math.min(maxMs, Math.max(deadline.atMs, elapsedMs + quietMs));
    },
  };
  return deadline;
}
