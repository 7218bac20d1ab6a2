import type { Entry } from "../api.ts";
import { HeaderList } from "../http/header_list.ts";
import { pathOf, queryOf } from "../http/request_target.ts";
import type { FaultResult, TrafficRecord } from "./record.ts";
import { redactHeaders, redactUrl } from "./redact.ts";

const WHY_HELD = "so that parallel calls could arrive before this injected failure, and not be taken for its retries";

/** A record as it may leave the process: formatted, and with its credentials redacted. */
export function toEntry(record: TrafficRecord, lane: string): Entry {
  const url = redactUrl(record.url);
  return {
    id: record.id,
    at: new Date(record.start).toISOString(),
    lane: lane || null,
    version: record.version,
    host: record.host,
    service: record.service,
    protocol: record.protocol,
    method: record.method,
    path: pathOf(url),
    query: queryOf(url),
    operation: record.operation,
    bodyHash: record.bodyHash,
    status: record.status,
    grpcStatus: record.grpcStatus,
    durationMs: rounded(record.durationMs),
    upstreamMs: record.upstreamMs === null ? null : rounded(record.upstreamMs),
    injectedMs: rounded(record.injectedMs),
    ...record.heldMs > 0 && { held: `for ${Math.ceil(record.heldMs)} ms, ${WHY_HELD}` },
    reachedUpstream: record.reachedUpstream,
    outcome: record.outcome,
    faults: record.results.flatMap(toFault),
    requestHeaders: new HeaderList(redactHeaders(record.requestHeaders)).toObject(),
    responseHeaders: new HeaderList(redactHeaders(record.responseHeaders)).toObject(),
  };
}

function toFault({ rule, fault, state, detail, reason }: FaultResult): Entry["faults"] {
  if (state === "idle") return [];
  if (state === "fired") return [{ rule, fault, detail: reason ? `${detail}; skipped: ${reason}` : detail }];
  return [{ rule, fault, detail: state === "armed" ? "nothing is due yet" : `skipped: ${reason}`, skipped: true }];
}

export function rounded(ms: number): number {
  return Math.round(ms * 100) / 100;
}
