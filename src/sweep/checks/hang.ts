import { formatDuration, plural } from "../../base/words.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { type Check, type Evidence, type Hit, sentence, type Sign, whatRan } from "./check.ts";
import { wasProgressing } from "./progress.ts";

/** From here on, a limit is a library's last resort and nobody's choice. */
const NO_REAL_LIMIT_MS = 300_000;

/** How far a request's clock and its run's may differ. */
const CLOCK_MS = 10;

type Words = Pick<Sign, "kind" | "level" | "headline" | "fix"> & { detail?: string };

/** The test did not end. */
export const hang: Check = (evidence) => {
  const { run, hits } = evidence;
  if (!run.timedOut) return [];
  const waiting = hits.find(({ record }) =>
    record.start + record.durationMs > run.startedAt + run.durationMs - CLOCK_MS
  );
  const { detail, ...words } = waiting ? waitingWords(waiting, evidence) : runningWords(evidence);
  const ended = `${whatRan(run)} was still running after ${formatDuration(run.durationMs)}, and was ended.`;
  return [{
    ...words,
    outcome: "hung",
    record: (waiting ?? hits[0]).record,
    isOfSite: true,
    isInTraffic: waiting !== undefined,
    details: detail ? [ended, detail] : [ended],
    onReplay: "It has no time limit, so end it with Ctrl-C.",
  }];
};

function waitingWords({ record, call }: Hit, { trial }: Evidence): Words {
  const limitMs = record.origin?.timeoutMs;
  const headline = sentence(trial, `still waits after ${formatDuration(record.durationMs)}`, call.endpoint.id);
  if (typeof limitMs === "number" && limitMs < NO_REAL_LIMIT_MS) {
    const detail = `Its client gives up after ${formatDuration(limitMs)}.`;
    const fix = "If its callers cannot wait that long, shorten the timeout. To see what happens then, raise --timeout.";
    return { kind: "long-timeout", level: "advice", headline, detail, fix };
  }
  const unknown = " If it has one that is longer than this, raise the sweep's --timeout.";
  return {
    kind: "hang",
    level: "bug",
    headline,
    detail: limitMs === undefined
      ? undefined
      : `Its client has no timeout${limitMs === null ? "" : ` shorter than ${formatDuration(limitMs)}`}.`,
    fix: `Give the request a timeout.${limitMs === undefined ? unknown : ""}`,
  };
}

function runningWords({ trial, hits, run, baseline }: Evidence): Words {
  if (hits.every(({ record }) => wasProgressing(record, run, baseline))) {
    return {
      kind: "long-timeout",
      level: "advice",
      headline: sentence(trial, "runs out of time", whatRan(run)),
      detail: "It was still making progress, so this may be no fault of the client: pauses between retries add up.",
      fix: "Give it longer with --timeout, or shorten the client's pauses in tests.",
    };
  }
  const attempts = run.records.filter(({ callId }) => callId === hits[0].record.callId);
  return { kind: "hang", level: "bug", headline: sentence(trial, "does not end", whatRan(run)), fix: fixFor(attempts) };
}

function fixFor(attempts: TrafficRecord[]): string {
  if (attempts.length > 2) {
    return `Stop retrying after a few attempts or a deadline; it had made ${plural(attempts.length, "attempt")}. ` +
      "If it does stop, raise the sweep's --timeout.";
  }
  return attempts[1]?.outcome === "forwarded"
    ? "The retry got through, so look for what the failed attempt left open: " +
      "a response that is never read or closed can keep a process alive."
    : "Make sure that this failure ends the wait for the request, and that the error reaches the caller.";
}
