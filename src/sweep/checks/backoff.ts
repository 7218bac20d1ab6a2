import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import { HASTY_MS, HASTY_RUN, noBackoff } from "../../engine/verdict/checks/no_backoff.ts";
import { type Check, recordsAfter, sentence } from "./check.ts";
import { unlessSdks } from "./sdk.ts";

/** The verdict sees only gaps. A slow client, or a busy machine, makes those long where there is no pause at all. */
export const backoff: Check = ({ trial, hits, run, baseline, rules }) =>
  hits.flatMap((hit) => {
    const { record, call } = hit;
    const retries = recordsAfter(hit, run).filter(({ callId }) => callId === record.callId).slice(0, HASTY_RUN - 1);
    const isHasty = retries.length === HASTY_RUN - 1 &&
      retries.every((retry, i) => isFaulted(retry) && idleMs(retries[i - 1] ?? record, retry) < HASTY_MS);
    if (!isHasty || run.timedOut || baseline.repeatsOf(record, run) > 1 || rules.ignores("no-backoff", record)) {
      return [];
    }
    return unlessSdks({
      kind: "no-backoff",
      level: "bug",
      outcome: "finding",
      record,
      cause: "site",
      proof: "traffic",
      headline: sentence(trial, "is retried with no pause", call.endpoint.id),
      details: [`It failed ${HASTY_RUN} times in a row, and its client was idle for under ${HASTY_MS} ms between.`],
      fix: noBackoff.fix,
    }, retries);
  });

/** NaN, if a probe does not tell. */
function idleMs(last: TrafficRecord, next: TrafficRecord): number {
  const gapMs = next.start - last.start - last.heldMs;
  const busyMs = (next.origin?.busyMs ?? NaN) - (last.origin?.busyMs ?? NaN);
  // More than the gap is another thread's count.
  return busyMs >= 0 && busyMs < gapMs + HASTY_MS && next.start >= last.start + last.durationMs ? gapMs - busyMs : NaN;
}
