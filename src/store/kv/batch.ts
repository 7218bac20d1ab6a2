// A batch of journal records in store format 1: deflated JSON, a list for each record, with its credentials redacted.
import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { callOf } from "../../journal/attempts.ts";
import type { TrafficRecord } from "../../journal/record.ts";
import { redactHeaders, redactUrl } from "../../journal/redact.ts";
import { FORMAT } from "./format.ts";

/** Times are whole microseconds, which are shorter and quicker to write than fractions. */
type Packed = [
  sinceBase: number,
  duration: number,
  upstream: number | null,
  injected: number,
  connectionAge: number | null,
  version: number,
  method: string,
  url: string,
  requestHeaders: readonly string[],
  responseHeaders: readonly string[],
  bodyHash: string | null,
  status: number | null,
  outcome: TrafficRecord["outcome"],
  reachedUpstream: boolean,
  spoiled: boolean,
  notes: TrafficRecord["notes"],
  connection: string,
  call: string,
];

const micros = (ms: number): number => Math.round(ms * 1000);

export function pack(records: readonly TrafficRecord[]): Uint8Array {
  const base = Math.floor(records[0].start);
  const rows = records.map((record): Packed => [
    micros(record.start - base),
    micros(record.durationMs),
    record.upstreamMs === null ? null : micros(record.upstreamMs),
    micros(record.injectedMs),
    record.connectedAt === null ? null : micros(record.start - record.connectedAt),
    record.version,
    record.method,
    redactUrl(record.url),
    redactHeaders(record.requestHeaders),
    redactHeaders(record.responseHeaders),
    record.bodyHash,
    record.status,
    record.outcome,
    record.reachedUpstream,
    record.spoiled,
    record.notes,
    record.connection,
    callOf(record),
  ]);
  return deflateRawSync(JSON.stringify({ format: FORMAT, base, rows }), { level: 1 });
}

/** A batch that cannot be read gives no records, and so counts as dropped. */
export function unpack(parts: Uint8Array[]): TrafficRecord[] {
  try {
    const { format, base, rows } = JSON.parse(inflateRawSync(Buffer.concat(parts)).toString());
    return format === FORMAT ? rows.map((row: Packed) => unpackRow(row, base)) : [];
  } catch {
    return [];
  }
}

function unpackRow(row: Packed, base: number): TrafficRecord {
  const [sinceBase, duration, upstream, injected, connectionAge, version, method, url, ...rest] = row;
  const [
    requestHeaders,
    responseHeaders,
    bodyHash,
    status,
    outcome,
    reachedUpstream,
    spoiled,
    notes,
    connection,
    call,
  ] = rest;
  const start = base + sinceBase / 1000;
  return {
    id: 0,
    start,
    durationMs: duration / 1000,
    upstreamMs: upstream === null ? null : upstream / 1000,
    injectedMs: injected / 1000,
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
    connection,
    connectedAt: connectionAge === null ? null : start - connectionAge / 1000,
    call,
  };
}
