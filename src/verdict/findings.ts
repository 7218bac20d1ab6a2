import type { Finding } from "../api.ts";
import { HeaderList } from "../http/header_list.ts";
import { type Attempt, attemptsByCall, callers } from "./attempts.ts";
import type { TrafficRecord } from "../journal/record.ts";
import { redactUrl } from "../journal/redact.ts";

const GRACE_MS = 50;
const HASTY_MS = 50;
const HASTY_RUN = 5;

/** What a lane's records show the client to have done wrong. */
export function findings(records: TrafficRecord[]): Finding[] {
  return attemptsByCall(records).flatMap((attempts) => {
    const blame = (next: Attempt, last: Attempt): number =>
      (isEarly(next, last) ? 2 : 0) + (isHasty(next, last) ? 1 : 0);
    const byCaller = callers(attempts, blame);
    return [...duplicateWrites(attempts), ...byCaller.flatMap(ignoredRetryAfter), ...byCaller.flatMap(noBackoff)];
  });
}

function finding(kind: Finding["kind"], attempts: Attempt[], what: string): Finding {
  const { method, url } = attempts[0].record;
  return { kind, message: `${method} ${redactUrl(url)} ${what}`, entries: attempts.map(({ record }) => record.id) };
}

function isEarly(next: Attempt, last: Attempt): boolean {
  return last.retryAfterMs !== undefined && next.start < last.end + last.retryAfterMs - GRACE_MS;
}

function isHasty(next: Attempt, last: Attempt): boolean {
  return last.failed && next.start - last.end < HASTY_MS;
}

function duplicateWrites(attempts: Attempt[]): Finding[] {
  if (!["POST", "PATCH"].includes(attempts[0].record.method)) return [];
  const keys = attempts.map(({ record }) => new HeaderList(record.requestHeaders).get("idempotency-key") || undefined);
  const claimed = new Set<Attempt>();
  return attempts.flatMap((lost, i) => {
    if (!lost.record.reachedUpstream || !lost.record.spoiled) return [];
    // A key that comes again shows which attempt was the retry, and that it was a safe one.
    if (keys[i] !== undefined && keys.indexOf(keys[i], i + 1) !== -1) return [];
    let { deadline } = lost;
    for (let j = i + 1; j < attempts.length && attempts[j].start <= deadline; j++) {
      const again = attempts[j];
      const ofAnotherCall = keys[j] !== undefined && keys.indexOf(keys[j]) < i;
      if (claimed.has(again) || ofAnotherCall || again.start < lost.end) continue;
      if (again.record.reachedUpstream) {
        claimed.add(again);
        const how = keys[j] === undefined ? "with no Idempotency-Key" : "under another Idempotency-Key";
        return [
          finding("duplicate-write", [lost, again], `reached the upstream, lost its answer, and was sent again ${how}`),
        ];
      }
      if (!again.failed) break;
      deadline = again.deadline;
    }
    return [];
  });
}

/** One finding for each stretch of early attempts. */
function ignoredRetryAfter(caller: Attempt[]): Finding[] {
  return runs(caller, isEarly).filter((run) => run.length > 1).map((run) => {
    const [first, second] = run;
    const [waited, asked] = [second.start - first.end, first.retryAfterMs!].map(Math.round);
    return finding(
      "ignored-retry-after",
      run,
      `was retried after ${waited} ms, though Retry-After asked for ${asked} ms`,
    );
  });
}

function noBackoff(caller: Attempt[]): Finding[] {
  return runs(caller, (next, last) => next.failed && isHasty(next, last)).filter((run) => run.length >= HASTY_RUN)
    .map((run) => finding("no-backoff", run, `failed ${run.length} times in a row, with under ${HASTY_MS} ms between`));
}

/** Splits attempts wherever one is not `linked` to the one before. */
function runs(attempts: Attempt[], linked: (next: Attempt, last: Attempt) => boolean): Attempt[][] {
  const all: Attempt[][] = [];
  for (const [i, attempt] of attempts.entries()) {
    if (i > 0 && linked(attempt, attempts[i - 1])) all.at(-1)!.push(attempt);
    else all.push([attempt]);
  }
  return all;
}
