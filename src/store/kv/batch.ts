// A batch of journal records in store format 1: deflated JSON, a list for each record, with its credentials redacted.
import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { callOf } from "../../journal/attempts.ts";
import type { TrafficRecord } from "../../journal/record.ts";
import { redactHeaders, redactUrl } from "../../journal/redact.ts";
import { FORMAT } from "./format.ts";

/** What records often have in common with the one before. */
type Shared =
  & Pick<
    TrafficRecord,
    | "version"
    | "method"
    | "url"
    | "requestHeaders"
    | "responseHeaders"
    | "bodyHash"
    | "status"
    | "outcome"
    | "reachedUpstream"
    | "spoiled"
    | "notes"
  >
  & { call: string };

/** Times in whole microseconds, which are quicker to write than fractions; then only what differs from the row before. */
type Row = [sinceBase: number, duration: number, upstream: number | null, injected: number, changes: Partial<Shared>];

const micros = (ms: number): number => Math.round(ms * 1000);

export function pack(records: readonly TrafficRecord[]): Uint8Array {
  const base = Math.floor(records[0].start);
  const rows = records.map((record, i): Row => [
    micros(record.start - base),
    micros(record.durationMs),
    record.upstreamMs === null ? null : micros(record.upstreamMs),
    micros(record.injectedMs),
    changes(record, records[i - 1]),
  ]);
  return deflateRawSync(JSON.stringify({ format: FORMAT, base, rows }), { level: 1 });
}

function changes(record: TrafficRecord, before: TrafficRecord | undefined): Partial<Shared> {
  const {
    version,
    method,
    url,
    requestHeaders,
    responseHeaders,
    bodyHash,
    status,
    outcome,
    reachedUpstream,
    spoiled,
    notes,
  } = record;
  const changed: Partial<Shared> = {};
  if (
    requestHeaders !== before?.requestHeaders || url !== before.url || method !== before.method ||
    record.client !== before.client
  ) {
    Object.assign(changed, {
      method,
      url: redactUrl(url),
      requestHeaders: redactHeaders(requestHeaders),
      call: callOf(record),
    });
  }
  if (responseHeaders !== before?.responseHeaders) changed.responseHeaders = redactHeaders(responseHeaders);
  if (version !== before?.version) changed.version = version;
  if (bodyHash !== before?.bodyHash) changed.bodyHash = bodyHash;
  if (notes !== before?.notes) changed.notes = notes;
  if (
    status !== before?.status || outcome !== before.outcome || reachedUpstream !== before.reachedUpstream ||
    spoiled !== before.spoiled
  ) {
    Object.assign(changed, { status, outcome, reachedUpstream, spoiled });
  }
  return changed;
}

/** A batch that cannot be read gives no records, and so counts as dropped. */
export function unpack(parts: Uint8Array[]): TrafficRecord[] {
  try {
    const { format, base, rows } = JSON.parse(inflateRawSync(Buffer.concat(parts)).toString());
    const shared = {} as Shared;
    return (format === FORMAT ? rows as Row[] : []).map(([sinceBase, duration, upstream, injected, changed]) => ({
      ...Object.assign(shared, changed),
      id: 0,
      client: 0,
      start: base + sinceBase / 1000,
      durationMs: duration / 1000,
      upstreamMs: upstream === null ? null : upstream / 1000,
      injectedMs: injected / 1000,
    }));
  } catch {
    return [];
  }
}
