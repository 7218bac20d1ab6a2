// How long a browser test's pages are given.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Watching } from "../../run/probes/protocol.ts";
import type { Timed } from "./deadline.ts";

/** Over the 4 s that TanStack Query pauses before its last retry, and Playwright's own 5 s for an assertion. */
const QUIET_MS = 5500;

/** For the last look at a page, before its run's time is up. */
const LOOK_MS = 4000;

export const WITH_NO_FAULT: Watching = { quietMs: 1500, limitMs: 3000 };

/** `sample` is the call that meets the fault. If that is a server's, the page has to wait for the server's own timeout. */
export function watchingFor({ baseline, limit }: Timed, sample: TrafficRecord): Watching {
  const usualMs = Math.max(0, ...baseline.pages.map(({ view }) => view?.longestQuietMs ?? 0));
  return {
    quietMs: QUIET_MS,
    limitMs: Math.max(limit.cleanMs, limit.timeoutMs - limit.cleanMs - LOOK_MS),
    stuckMs: QUIET_MS + usualMs,
    endsOpenCalls: sample.origin?.page === "call",
  };
}
