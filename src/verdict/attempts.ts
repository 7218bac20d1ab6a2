// Works out which requests were retries of which. The proxy sees no client's intent, so every doubt goes the client's way.
import { HeaderList } from "../http/header_list.ts";
import { callOf, type TrafficRecord } from "../journal/record.ts";

const RETRY_WINDOW_MS = 60_000;

/** A client's leaving can be noticed this long after its next request has arrived. */
const LEAVING_MS = 50;

/** Among parallel calls, one that starts this soon after another has ended may just have been queued behind it. */
const QUEUED_MS = 100;

/** Calls that overlap show that their neighbours within this time may be parallel too. */
const NEIGHBOUR_MS = 1000;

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

/** The attempts of each call in order of arrival. A request whose body was not read whole belongs to none. */
export function attemptsByCall(records: TrafficRecord[]): Attempt[][] {
  const calls = new Map<string, Attempt[]>();
  for (const record of records) {
    // Requests for lanes that do not exist are kept with the default's, but are not its traffic.
    if (record.bodyHash === null || record.responseHeaders.includes("unknown-lane")) continue;
    const key = `${callOf(record)} ${record.bodyHash}`;
    if (!calls.has(key)) calls.set(key, []);
    calls.get(key)!.push(toAttempt(record));
  }
  return [...calls.values()].filter((attempts) => attempts.length > 1 && attempts.some(({ failed }) => failed))
    .map((attempts) => attempts.sort((a, b) => a.start - b.start));
}

function toAttempt(record: TrafficRecord): Attempt {
  const { start, durationMs, status, outcome, spoiled } = record;
  const end = start + durationMs - (outcome === "client-left" ? Math.min(LEAVING_MS, durationMs / 2) : 0);
  // A client that leaves of its own accord has not failed, and nor has one that polls for a 404 to go away.
  const refused = status !== null && (status >= 500 || status === 429 || status === 408);
  const failed = spoiled || refused || outcome === "upstream-error" || outcome === "injected" && status! >= 400;
  const retryAfterMs = failed ? retryAfter(new HeaderList(record.responseHeaders), end) : undefined;
  return { record, start, end, failed, retryAfterMs, deadline: end + RETRY_WINDOW_MS + (retryAfterMs ?? 0) };
}

/** RFC 9110, 10.2.3: seconds, or a date. Some APIs add `Retry-After-Ms`, which their SDKs obey in its place. */
function retryAfter(headers: HeaderList, sentAt: number): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const asked = /^\d+$/.test(value) ? Number(value) * 1000 : value.endsWith("GMT") ? Date.parse(value) - sentAt : NaN;
  const ms = Math.min(asked, Number(headers.get("retry-after-ms") ?? Infinity));
  return ms > 0 ? ms : undefined;
}

/**
 * Splits a call's attempts among as few callers as could have made them, each of which waits for one attempt before it
 * makes the next. Where several could have made an attempt, it goes to the one that it does the least `blame`.
 */
export function callers(attempts: Attempt[], blame: (next: Attempt, last: Attempt) => number): Attempt[][] {
  const all: Attempt[][] = [];
  let [busyUntil, parallelUntil] = [-Infinity, -Infinity];
  for (const attempt of attempts) {
    if (attempt.start < busyUntil) parallelUntil = Math.max(busyUntil, attempt.end) + NEIGHBOUR_MS;
    busyUntil = Math.max(busyUntil, attempt.end);
    const pauseMs = attempt.start < parallelUntil || isQueuedByBrowser(attempt.record) ? QUEUED_MS : 0;
    let [chosen, least]: [Attempt[] | undefined, number] = [undefined, Infinity];
    let mayHaveQueued = false;
    for (const caller of all) {
      const last = caller[caller.length - 1];
      if (attempt.start < last.end) continue;
      mayHaveQueued ||= attempt.start < last.end + pauseMs;
      const cost = blame(attempt, last);
      if (cost < least || cost === least && last.end < chosen!.at(-1)!.end) [chosen, least] = [caller, cost];
    }
    if (chosen && (least === 0 || !mayHaveQueued)) chosen.push(attempt);
    else all.push([attempt]);
  }
  return all;
}

/** A browser sends parallel GETs of one URL one after another, in the hope that its cache can answer the later ones. */
function isQueuedByBrowser({ method, requestHeaders }: TrafficRecord): boolean {
  const headers = new HeaderList(requestHeaders);
  return method === "GET" && headers.has("sec-fetch-site") && headers.get("pragma") !== "no-cache";
}
