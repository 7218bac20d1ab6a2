// A batch of journal records: deflated JSON, a list for each record, with its credentials redacted.
import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { hash } from "../../../base/hash.ts";
import { effectOfMethod } from "../../../rules/calls/dialects/http.ts";
import { HeaderList } from "../../../net/http/header_list.ts";
import type { TrafficRecord } from "../../journal/record.ts";
import { redactHeaders, redactUrl } from "../../../base/redact/redact.ts";
import { FORMAT, isKnownFormat } from "./format.ts";

type Timing = "id" | "start" | "durationMs" | "upstreamMs" | "injectedMs";

/** What records often have in common with the one before. */
type Shared = Omit<TrafficRecord, Timing | "earlier" | "sharedNoFindings" | "requestFlow" | "responseFlow" | "socket">;

/** How each of those fields is stored: under which name, and in what form, if not as it is. */
const FIELDS: { [Name in keyof Shared]: { as?: string; write?(value: Shared[Name]): unknown } } = {
  version: {},
  connection: {},
  byHand: {},
  host: {},
  service: {},
  scheme: {},
  intercepted: {},
  protocol: {},
  grpcStatus: {},
  method: {},
  url: { write: redactUrl },
  operation: {},
  effect: {},
  callId: {},
  keys: {},
  requestHeaders: { write: redactHeaders },
  responseHeaders: { write: redactHeaders },
  bodyHash: {},
  requestBytes: {},
  responseBytes: {},
  status: {},
  outcome: {},
  reachedUpstream: {},
  spoiled: {},
  unanswered: {},
  heldMs: {},
  waitedMs: {},
  results: { as: "notes" },
  cause: { write: (cause) => cause ?? null },
};

const COLUMNS = Object.entries(FIELDS).map(([name, { as = name, write }]) => (
  { name: name as keyof Shared, as, write: write as ((value: unknown) => unknown) | undefined }
));

/** Times in whole microseconds, which are quicker to write than fractions; then only what differs from the row before. */
type Row = [sinceBase: number, duration: number, upstream: number | null, injected: number, Record<string, unknown>];

const micros = (ms: number): number => Math.round(ms * 1000);

export function pack(records: readonly TrafficRecord[]): Uint8Array {
  const base = Math.floor(records[0]?.start ?? 0);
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

/** What format 1 lacks. Its `call` is a hash of all but the body, and it knew one name for a key. */
function fromFormat1({ method, requestHeaders, bodyHash, spoiled }: Shared, call: string): Partial<TrafficRecord> {
  const key = new HeaderList(requestHeaders).get("idempotency-key");
  return {
    connection: 0,
    host: null,
    operation: null,
    effect: effectOfMethod(method),
    callId: bodyHash === null ? null : hash(call + bodyHash),
    keys: key ? [hash(key)] : [],
    unanswered: spoiled,
    heldMs: 0,
    waitedMs: 0,
    sharedNoFindings: true,
  };
}

/** A batch that cannot be read gives no records, and so counts as dropped. */
export function unpack(parts: Uint8Array[]): TrafficRecord[] {
  try {
    const { format, base, rows } = JSON.parse(inflateRawSync(Buffer.concat(parts)).toString());
    // A batch need not have these.
    const stored: Row[4] = {
      service: null,
      scheme: "http",
      intercepted: false,
      byHand: false,
      protocol: null,
      grpcStatus: null,
      requestBytes: null,
      responseBytes: null,
    };
    return (isKnownFormat(format) ? rows as Row[] : []).map(([sinceBase, duration, upstream, injected, changed]) => {
      Object.assign(stored, changed);
      const shared = {} as Shared;
      for (const { name, as } of COLUMNS) (shared as Row[4])[name] = stored[as];
      return {
        ...shared,
        ...format === 1 && fromFormat1(shared, String(stored.call)),
        id: 0,
        earlier: 0,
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
