// Works out which requests were retries of which. The proxy sees no client's intent, so every doubt goes the client's way.
import { HeaderList } from "../http/header_list.ts";
import { hash } from "../rules/random.ts";
import type { TrafficRecord } from "./record.ts";

const RETRY_WINDOW_MS = 60_000;

/** How long after one of a group of parallel calls has failed the rest may still arrive: as a rule, and at worst. */
const SPREAD_MS = { short: 30, long: 250 };

export interface Attempt {
  readonly record: TrafficRecord;
  readonly start: number;
  readonly end: number;
  readonly failed: boolean;
  /** What its answer's `Retry-After` asked for. */
  readonly retryAfterMs?: number;
  /** Until when another attempt counts as its retry. */
  readonly deadline: number;
}

/** Equal for the attempts of one call. Two users who make the same call are told apart by their credentials. */
export function callOf(record: TrafficRecord): string {
  if (record.call !== undefined) return record.call;
  const user = new HeaderList(record.requestHeaders).get("authorization") ?? "";
  return hash(user, hash(record.url, hash(record.method))).toString(36);
}

/** The attempts of each call in order of arrival. A request whose body was not read whole belongs to none. */
export function attemptsByCall(records: TrafficRecord[]): Attempt[][] {
  const calls = new Map<string, Attempt[]>();
  for (const record of records) {
    if (record.bodyHash === null) continue;
    const key = `${callOf(record)} ${record.bodyHash}`;
    if (!calls.has(key)) calls.set(key, []);
    calls.get(key)!.push(toAttempt(record));
  }
  return [...calls.values()].filter((attempts) => attempts.length > 1 && attempts.some(({ failed }) => failed))
    .map((attempts) => attempts.sort((a, b) => a.start - b.start));
}

function toAttempt(record: TrafficRecord): Attempt {
  const { start, status, outcome, spoiled } = record;
  const end = start + record.durationMs;
  // A client that leaves of its own accord has not failed, and nor has one that polls for a 404 to go away.
  const refused = status !== null && (status >= 500 || status === 429 || status === 408);
  const failed = spoiled || refused || outcome === "upstream-error" || outcome === "injected" && status! >= 400;
  const retryAfterMs = failed ? retryAfter(new HeaderList(record.responseHeaders).get("retry-after"), end) : undefined;
  return { record, start, end, failed, retryAfterMs, deadline: end + RETRY_WINDOW_MS + (retryAfterMs ?? 0) };
}

/** RFC 9110, 10.2.3: seconds, or a date. */
function retryAfter(value: string | undefined, sentAt: number): number | undefined {
  if (value === undefined) return undefined;
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : value.endsWith("GMT") ? Date.parse(value) - sentAt : NaN;
  return ms > 0 ? ms : undefined;
}

/**
 * Whether the client can have known how `earlier` ended when it made `later`. An injected failure is sent so fast that
 * the next of several parallel calls may arrive after it, and only their connections tell that from a quick retry.
 */
function follows(later: Attempt, earlier: Attempt, mayBeStraggler: boolean): boolean {
  if (later.start < earlier.end) return false;
  const { connection, connectedAt } = later.record;
  const gap = later.start - earlier.end;
  if (connection === earlier.record.connection) return true;
  if (mayBeStraggler) return gap >= SPREAD_MS.long;
  return connectedAt === null ? gap >= SPREAD_MS.short : connectedAt >= earlier.end || gap >= SPREAD_MS.long;
}

/**
 * Splits a call's attempts among as few callers as could have made them, each of which waits for one attempt before it
 * makes the next. Where several could have made an attempt, it goes to the one that it does the least `blame`.
 */
export function callers(attempts: Attempt[], blame: (next: Attempt, last: Attempt) => number): Attempt[][] {
  const all: Attempt[][] = [];
  const used = new Set<string>();
  for (const attempt of attempts) {
    // Where calls are known to run in parallel, one on yet another connection is most likely one more of them.
    const mayBeStraggler = all.length > 1 && !used.has(attempt.record.connection);
    used.add(attempt.record.connection);
    let [chosen, least]: [Attempt[] | undefined, number] = [undefined, Infinity];
    for (const caller of all) {
      const last = caller[caller.length - 1];
      // Some clients take turns on two connections.
      const takesTurns = attempt.start >= last.end && caller.at(-2)?.record.connection === attempt.record.connection;
      if (!takesTurns && !follows(attempt, last, mayBeStraggler)) continue;
      const cost = blame(attempt, last);
      if (cost < least || cost === least && last.end < chosen!.at(-1)!.end) [chosen, least] = [caller, cost];
    }
    if (chosen) chosen.push(attempt);
    else all.push([attempt]);
  }
  return all;
}
