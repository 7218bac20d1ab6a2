import type { Entry } from "../../base/api.ts";
import type { Call } from "../../rules/calls/call.ts";
import type { Flow } from "./flow.ts";
import type { Origin } from "../../base/origin.ts";

/** How much has passed one way. */
export interface Passed {
  readonly bytes: number;
  readonly counter?: Pick<NonNullable<Flow["counter"]>, "unit" | "count">;
}

/** What follows an upgrade. It changes until the socket closes. */
export interface SocketRecord {
  readonly fromClient: Passed;
  readonly toClient: Passed;
  /** Grows, within a lane, each time that readers are to look again. */
  revision: number;
  /** Whether a fault has stopped its messages, which it may do long before it closes. */
  spoiled: boolean;
  onRevise?(): void;
  closed?:
    & Pick<TrafficRecord, "durationMs" | "injectedMs" | "outcome" | "spoiled">
    & Pick<NonNullable<Entry["websocket"]>, "closedBy" | "closeCode">;
}

/** What became of one fault in one request. */
export interface FaultResult {
  readonly rule: string;
  readonly fault: string;
  /** `waiting` for a reply to act on, or `armed` on a body that is still under way; both may end as `skipped`. */
  state: "idle" | "waiting" | "armed" | "fired" | "skipped";
  detail: string;
  /** Why some or all of it did not apply. */
  reason?: string;
}

/** One request, as the hot path leaves it: references and numbers, with nothing formatted or redacted. */
export interface TrafficRecord extends Call {
  /** Given by the lane's log. */
  id: number;
  /** When it arrived, in ms since the epoch, finer than `Date.now()`. */
  start: number;
  durationMs: number;
  upstreamMs: number | null;
  injectedMs: number;
  /** The part of that for which an injected failure was held back. */
  heldMs: number;
  /** The longest that faults kept the client in silence. */
  waitedMs: number;
  version: number;
  connection: number;
  byHand: boolean;
  /** `null` in a record that was stored without it. */
  host: string | null;
  service: string | null;
  scheme: string;
  intercepted: boolean;
  protocol: string | null;
  grpcStatus: number | null;
  method: string;
  url: string;
  requestHeaders: readonly string[];
  responseHeaders: readonly string[];
  bodyHash: string | null;
  /** `null` in a record that was stored without them. */
  requestBytes: number | null;
  responseBytes: number | null;
  /** Only where bodies are captured. They never leave this instance's memory. */
  requestFlow?: Flow;
  responseFlow?: Flow;
  socket?: SocketRecord;
  status: number | null;
  outcome: Entry["outcome"];
  reachedUpstream: boolean;
  /** Whether a fault kept the client from a usable answer. */
  spoiled: boolean;
  /** Whether the client got no usable answer, for that or any other reason. */
  unanswered: boolean;
  results: readonly FaultResult[];
  /** As in `SocketRecord`, for a TCP exchange that has changed since it was recorded. */
  revision?: number;
  onRevise?(): void;
  /** Why a TCP service's upstream failed, which its client cannot be told. */
  cause?: string;
  /** Set if its instance shared no findings, so that nobody judged the records which were dropped before it. */
  sharedNoFindings?: true;
  /** The id of the record before it of the same call, or 0. The verdict sets it. */
  earlier: number;

  // No store holds the fields from here on.

  /** Only under `run` and `sweep`. */
  origin?: Origin;
  /** What the upstream answered, even if a fault kept that from the client. */
  upstreamStatus?: number;
  /** Until the client got the head of its response. */
  headMs?: number;
  /** Of a TCP exchange: the size that `when.bytes` saw, before any more was sent. */
  messageBytes?: number;
  /** Only in a sweep: whether its TCP connection began outside every test's body, and whether this is its first message. */
  session?: { isFixtures: boolean; isOpening: boolean };
  /** Only in a sweep: the bodies that are text, and small enough to be kept whole. */
  texts?: { request?: string; response?: string };
}

export function isFaulted({ results }: TrafficRecord): boolean {
  return results.some(({ state }) => state === "fired");
}

/** The same for a record and its copy from a store, which keeps times to the microsecond. */
export function keyOf({ connection, start }: TrafficRecord): string {
  return `${connection} ${Math.floor(start) * 1000 + Math.round(start % 1 * 1000)}`;
}

export function hasFailed({ status, grpcStatus, unanswered }: TrafficRecord): boolean {
  return unanswered || (status ?? 0) >= 400 || !!grpcStatus;
}

/** Roughly the memory that a record holds on to. */
export function weigh(record: TrafficRecord): number {
  const { url, requestHeaders, responseHeaders, results, requestFlow, responseFlow } = record;
  let bytes = 500 + url.length + 128 * results.length + (requestFlow?.weight ?? 0) + (responseFlow?.weight ?? 0);
  for (let i = 0; i < requestHeaders.length; i++) bytes += 32 + requestHeaders[i].length;
  for (let i = 0; i < responseHeaders.length; i++) bytes += 32 + responseHeaders[i].length;
  return bytes;
}

/**
 * Lets a record share the header lines that the one before it has too, as most are. The copies can then be collected
 * young, which is most of what keeping a record would cost.
 */
export function shareHeaders(record: TrafficRecord, previous: TrafficRecord): void {
  record.requestHeaders = shared(record.requestHeaders, previous.requestHeaders);
  record.responseHeaders = shared(record.responseHeaders, previous.responseHeaders);
}

function shared(raw: readonly string[], previous: readonly string[]): readonly string[] {
  let same = 0;
  while (same < raw.length && raw[same] === previous[same]) same++;
  if (same === raw.length && same === previous.length) return previous;
  return raw.map((text, i) => text === previous[i] ? previous[i] : text);
}
