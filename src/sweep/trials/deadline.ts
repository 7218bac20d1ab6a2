import { partsOfTestId, type TestError } from "../../run/probes/protocol.ts";
import type { Baseline } from "../checks/baseline.ts";
import { LONG_MS } from "../checks/long_timeout.ts";
import { Progress } from "../checks/progress.ts";
import type { TestId } from "../observation.ts";
import type { Deadline } from "../runners/runner.ts";

/** For a client's timeouts and pauses, on top of what a test takes anyway. */
const WAITS_MS = LONG_MS;

/** Past the usual timeouts of the languages that have no probe to tell of theirs. */
const PATIENT_MS = 65_000;

/** For a client whose timeout is known to be longer than the run may take, and for a test that has failed in a callback. */
const GLANCE_MS = 500;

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

/** A limit that the user gave stays as it is. */
export function patientLimit(limit: TimeLimit): TimeLimit {
  return limit.quietMs === 0 ? limit : defaultLimit(limit.cleanMs, Math.max(PATIENT_MS - WAITS_MS, limit.quietMs));
}

export interface Timed {
  id: TestId;
  limit: TimeLimit;
  baseline: Baseline;
  /** Earlier rounds of the test in the same process. Each round has the whole limit to itself. */
  earlier?: readonly TestId[];
}

/**
 * Under an outage every call backs off in turn, and a correct client's pauses add up to more than any fixed limit. A start
 * that is slower than usual, by up to `startMs`, is not held against the client. `holds` says that the fault keeps its client waiting.
 */
export function deadlineFor(timed: Timed, startMs = timed.limit.timeoutMs, holds = false): Deadline {
  const { id, baseline, earlier, limit: { cleanMs, timeoutMs, quietMs, maxMs } } = timed;
  let progress = new Progress(baseline);
  let lateMs: number | undefined;
  let [limitMs, overMs] = [timeoutMs, Infinity];
  return {
    get atMs(): number {
      return Math.min(overMs, limitMs + (lateMs ?? startMs));
    },
    onFault(elapsedMs, clientMs): void {
      lateMs ??= Math.max(0, elapsedMs - cleanMs);
      if (holds && clientMs && clientMs > timeoutMs) overMs = elapsedMs + GLANCE_MS;
    },
    onRecord(record, elapsedMs): void {
      if (progress.add(record)) limitMs = Math.min(maxMs, Math.max(limitMs, elapsedMs - (lateMs ?? 0) + quietMs));
    },
    onEvent(event, elapsedMs): void {
      if (event.type === "uncaught" && !earlier && !baseline.hasUncaught && isThrownBy(id, event.error)) {
        overMs = Math.min(overMs, elapsedMs + GLANCE_MS);
      }
      if (event.type !== "test-end") return;
      if (earlier?.includes(event.test)) [lateMs, limitMs, progress] = [elapsedMs, timeoutMs, new Progress(baseline)];
      // A request that the test gave up on can keep its process alive.
      if (event.test === id) overMs = Math.min(overMs, elapsedMs + cleanMs + EXIT_MS);
    },
  };
}

/** Whether an error comes from the test's own file. An assertion's innermost frames are its library's. */
function isThrownBy(test: TestId, { isAssertion, frames }: TestError): boolean {
  const own = frames.map(({ file }) => file.replaceAll("\\", "/"))
    .find((file) => !isAssertion || !/\/(node_modules|site-packages)\//.test(file));
  return test !== null && own?.endsWith(`/${partsOfTestId(test)[0]}`) === true;
}
