import type { Entry } from "../api.ts";
import { callKey } from "../calls/identity.ts";
import { HeaderList } from "../http/header_list.ts";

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
export interface TrafficRecord {
  /** Given by the lane's log. */
  id: number;
  /** When it arrived, in ms since the epoch, finer than `Date.now()`. */
  start: number;
  durationMs: number;
  upstreamMs: number | null;
  injectedMs: number;
  /** The part of that for which an injected failure was held back. */
  heldMs: number;
  version: number;
  method: string;
  url: string;
  requestHeaders: readonly string[];
  responseHeaders: readonly string[];
  bodyHash: string | null;
  status: number | null;
  outcome: Entry["outcome"];
  reachedUpstream: boolean;
  /** Whether a fault kept the client from a usable answer. */
  spoiled: boolean;
  results: readonly FaultResult[];
  /** The hash of the key by which a fault told this client from others; 0 if none did. */
  client: number;
  /** Stands in for the redacted parts of a record that came from a shared store. */
  call?: string;
}

export function callOf(record: TrafficRecord): string {
  return record.call ?? callKey(record, new HeaderList(record.requestHeaders), record.client);
}

export function isFaulted({ results }: TrafficRecord): boolean {
  return results.some(({ state }) => state === "fired");
}

/** Roughly the memory that a record holds on to. */
export function weigh({ url, requestHeaders, responseHeaders, results }: TrafficRecord): number {
  let bytes = 400 + url.length + 128 * results.length;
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
