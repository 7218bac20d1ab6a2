import { retries, runsOf } from "../callers.ts";
import type { Check, Offence } from "./check.ts";

const CALLS = 5;

/** Among many random pauses some are alike by chance, so nearly all have to be. */
const SHARE = 0.8;

/** A retry that comes sooner than this has not paused at all. */
const LEAST_PAUSE_MS = 20;

export const noJitter: Check = {
  kind: "no-jitter",
  fix: "Make each pause before a retry random, so that clients which failed together do not come back together.",
  // Each call's first pause is a sample, unless the answer said how long it should be.
  find: ({ callers, expect }) =>
    !expect.jitter ? [] : callers.flatMap((caller) => runsOf(caller, retries))
      .filter((run) => run.length > 1 && run[0].retryAfterMs === undefined)
      .map((run) => ({ attempts: run.slice(0, 2), what: "" }))
      .filter((sample) => pauseOf(sample) >= LEAST_PAUSE_MS),
  across(samples) {
    const sorted = samples.toSorted((a, b) => pauseOf(a) - pauseOf(b));
    const needed = Math.max(CALLS, Math.ceil(SHARE * sorted.length));
    for (let i = 0; i + needed <= sorted.length; i++) {
      const pauseMs = pauseOf(sorted[i]);
      // Timers are this exact.
      const limit = pauseMs + Math.max(10, pauseMs * 0.03);
      if (pauseOf(sorted[i + needed - 1]) > limit) continue;
      const guilty = sorted.slice(i).filter((sample) => pauseOf(sample) <= limit);
      return {
        guilty,
        what: `and ${guilty.length - 1} more calls each paused for about ${Math.round(pauseMs)} ms before a retry`,
      };
    }
  },
};

function pauseOf({ attempts: [failed, retry] }: Offence): number {
  return retry.start - failed.end;
}
