// A batch of journal records in store format 1: deflated JSON, a list for each record, with its credentials redacted.
import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { callOf, type TrafficRecord } from "../../journal/record.ts";
import { redactHeaders, redactUrl } from "../../journal/redact.ts";
import { FORMAT } from "./format.ts";

type Timing = "id" | "start" | "durationMs" | "upstreamMs" | "injectedMs";

/** What records often have in common with the one before. */
type Shared = Required<Omit<TrafficRecord, Timing | "client">>;

/** How each of those fields is stored: under which name, and in what form, if not as it is. */
const FIELDS: { [Name in keyof Shared]: { as?: string; write?(value: Shared[Name]): unknown } } = {
  version: {},
  method: {},
  url: { write: redactUrl },
  call: {},
  requestHeaders: { write: redactHeaders },
  responseHeaders: { write: redactHeaders },
  bodyHash: {},
  status: {},
  outcome: {},
  reachedUpstream: {},
  spoiled: {},
  heldMs: {},
  results: { as: "notes" },
};

const COLUMNS = Object.entries(FIELDS).map(([name, { as = name, write }]) => (
  { name: name as keyof Shared, as, write: write as ((value: unknown) => unknown) | undefined }
));

/** Times in whole microseconds, which are quicker to write than fractions; then only what differs from the row before. */
type Row = [sinceBase: number, duration: number, upstream: number | null, injected: number, Record<string, unknown>];

const micros = (ms: number): number => Math.round(ms * 1000);

export function pack(records: readonly TrafficRecord[]): Uint8Array {
  const base = Math.floor(records[0].start);
  for (const record of records) record.call = callOf(record);
  const rows = records.map((record, i): Row => [
    micros(record.start - base),
    micros(record.durationMs),
    record.upstreamMs === null ? null : micros(record.upstreamMs),
    micros(record.injectedMs),
    changes(record, records[i - 1]),
  ]);
  return deflateRawSync(JSON.stringify({ format: FORMAT, base, rows }), { level: 1 });
}

function changes(record: TrafficRecord, before: TrafficRecord | undefined): Row[4] {
  const changed: Row[4] = {};
  for (const { name, as, write } of COLUMNS) {
    if (record[name] !== before?.[name]) changed[as] = write ? write(record[name]) : record[name];
  }
  return changed;
}

/** A batch that cannot be read gives no records, and so counts as dropped. */
export function unpack(parts: Uint8Array[]): TrafficRecord[] {
  try {
    const { format, base, rows } = JSON.parse(inflateRawSync(Buffer.concat(parts)).toString());
    const shared = { heldMs: 0 } as Shared;
    return (format === FORMAT ? rows as Row[] : []).map(([sinceBase, duration, upstream, injected, changed]) => {
      for (const { name, as } of COLUMNS) if (as in changed) Object.assign(shared, { [name]: changed[as] });
      return {
        ...shared,
        id: 0,
        client: 0,
        start: base + sinceBase / 1000,
        durationMs: duration / 1000,
        upstreamMs: upstream === null ? null : upstream / 1000,
        injectedMs: injected / 1000,
      };
    });
  } catch {
    return [];
  }
}
