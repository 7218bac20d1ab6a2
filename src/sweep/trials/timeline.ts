import { toEntry } from "../../engine/journal/entry.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import { grpcStatusName } from "../../base/shared/grpc_status.ts";
import type { Evidence, Sign } from "../checks/check.ts";
import { plural } from "../../base/words.ts";
import { isExchange } from "../exchanges.ts";

const ROWS = 12;

export interface TimelineRow {
  /** Since the first row's. */
  atMs: number;
  durationMs: number;
  request: string;
  result: string;
  isFaulted: boolean;
}

export interface Timelines {
  timeline: TimelineRow[];
  /** How many more requests there were. */
  laterAttempts: number;
  /** What the test sends to the same endpoints without the faults on trial. Only a trial that shows something has it. */
  usualTimeline: TimelineRow[];
}

/** The requests that tell a trial's story, from its first fault or its first sign on. */
export function timelineOf(
  { trial, run, baseline, endpoints }: Evidence,
  signs: readonly Sign[],
  hide: (text: string) => string,
): Timelines {
  const shown = new Set([
    ...trial.faults.map(({ call }) => call.endpoint),
    ...signs.map(({ record }) => endpoints.of(record)),
  ]);
  const blamed = new Set(signs.flatMap(({ finding }) => finding?.entries ?? []));
  // A request of no known endpoint is a fallback, and part of the story.
  const first = run.records.findIndex((record) => isFaulted(record) || signs.some((sign) => sign.record === record));
  const attempts = run.records.slice(Math.max(0, first))
    .filter((record) => blamed.has(record.id) || shown.has(endpoints.of(record) ?? trial.faults[0].call.endpoint));
  const told = [
    ...attempts.filter((one) => isFaulted(one) || blamed.has(one.id)),
    ...signs.map(({ record }) => record),
  ];
  const calls = new Set(told.map(({ callId }) => callId));
  const isOtherCall = (record: TrafficRecord): boolean =>
    !calls.has(record.callId) && !signs.some((sign) => sign.kind !== "not-retried" && sign.record.url === record.url);
  const rowsOf = (records: readonly TrafficRecord[], isOther: (record: TrafficRecord) => boolean): TimelineRow[] =>
    records.slice(0, ROWS).map((one) => rowOf({ ...one, url: hide(one.url) }, records[0].start, isOther(one)));
  const isShown = (record: TrafficRecord): boolean => shown.has(endpoints.of(record));
  const before = run.records.slice(0, Math.max(0, first)).filter(isShown).length;
  return {
    timeline: rowsOf(attempts, isOtherCall),
    usualTimeline: signs.length > 0 ? rowsOf(baseline.records.filter(isShown).slice(before), () => false) : [],
    laterAttempts: Math.max(0, attempts.length - ROWS),
  };
}

function rowOf(record: TrafficRecord, since: number, isOtherCall: boolean): TimelineRow {
  const { method, path, query, operation, status, grpcStatus, outcome, reachedUpstream, faults } = toEntry(record, "");
  const fired = faults.filter(({ skipped }) => !skipped).map(({ detail }) => detail);
  const unnumbered = isExchange(record) && record.responseBytes ? plural(record.responseBytes, "byte") : "no answer";
  const answer = grpcStatus === null ? String(status ?? unnumbered) : grpcStatusName(grpcStatus);
  const ending = outcome === "client-left" ? "the client left" : fired.length === 0 && answer;
  const upstream = fired.length > 0 && (reachedUpstream ? "the upstream got it" : "the upstream never saw it");
  return {
    atMs: record.start - since,
    durationMs: record.durationMs,
    request: isExchange(record)
      ? `${record.service} ${method} ${plural(record.requestBytes!, "byte")}`
      : `${method} ${path}${query && `?${query}`}${operation ? ` ${operation}` : ""}`.slice(0, 200),
    result: [...fired, ending, upstream, isOtherCall && "another call"].filter(Boolean).join("; "),
    isFaulted: fired.length > 0,
  };
}
