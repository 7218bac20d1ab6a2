import type { Entry, Transfer } from "../../base/api.ts";
import { wallClock } from "../../base/wall_clock.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { isLive } from "../../net/http/media_type.ts";
import { pathOf, queryOf } from "../../net/http/request_target.ts";
import type { FaultResult, Passed, TrafficRecord } from "./record.ts";
import { redactHeaders, redactUrl } from "../../base/redact/redact.ts";
import { TCP } from "../../base/shared/tcp_url.ts";

const WHY_HELD = "so that parallel calls could arrive before this injected failure, and not be taken for its retries";

/** A record as it may leave the process: formatted, and with its credentials redacted. */
export function toEntry(record: TrafficRecord, lane: string): Entry {
  const url = redactUrl(record.url);
  const { socket } = record;
  const { durationMs, injectedMs, outcome, spoiled } = socket?.closed ?? record;
  const responseHeaders = new HeaderList(redactHeaders(record.responseHeaders));
  return {
    id: record.id,
    at: new Date(record.start).toISOString(),
    lane: lane || null,
    version: record.version,
    host: record.host,
    service: record.service,
    scheme: record.scheme,
    intercepted: record.intercepted,
    protocol: record.protocol,
    method: record.method,
    path: pathOf(url),
    query: queryOf(url),
    operation: record.operation,
    bodyHash: record.bodyHash,
    status: record.status,
    grpcStatus: record.grpcStatus,
    durationMs: rounded(socket && !socket.closed ? wallClock() - record.start : durationMs),
    upstreamMs: record.upstreamMs === null ? null : rounded(record.upstreamMs),
    injectedMs: rounded(injectedMs),
    ...record.headMs !== undefined && (socket || isLive(responseHeaders)) && { headMs: rounded(record.headMs) },
    ...record.heldMs > 0 && { held: `for ${Math.ceil(record.heldMs)} ms, ${WHY_HELD}` },
    ...record.byHand && { byHand: true },
    reachedUpstream: record.reachedUpstream,
    outcome,
    spoiled: spoiled || !!socket?.spoiled,
    faults: toFaults(record.results),
    requestHeaders: new HeaderList(redactHeaders(record.requestHeaders)).toObject(),
    responseHeaders: responseHeaders.toObject(),
    requestBytes: record.requestBytes,
    responseBytes: record.responseBytes,
    ...record.protocol === TCP && { tcp: { connection: record.connection, error: record.cause ?? undefined } },
    ...socket && {
      websocket: {
        open: !socket.closed,
        closedBy: socket.closed?.closedBy,
        closeCode: socket.closed?.closeCode,
        fromClient: toTransfer(socket.fromClient),
        toClient: toTransfer(socket.toClient),
      },
    },
  };
}

export function toTransfer(flow: Passed | undefined): Transfer {
  return { bytes: flow?.bytes ?? 0, ...flow?.counter && { [flow.counter.unit]: flow.counter.count } };
}

export function toFaults(results: readonly FaultResult[]): Entry["faults"] {
  return results.flatMap(toFault);
}

function toFault({ rule, fault, state, detail, reason }: FaultResult): Entry["faults"] {
  if (state === "idle") return [];
  if (state === "fired") return [{ rule, fault, detail: reason ? `${detail}; skipped: ${reason}` : detail }];
  return [{ rule, fault, detail: state === "skipped" ? `skipped: ${reason}` : "nothing is due yet", skipped: true }];
}

export function rounded(ms: number): number {
  return Math.round(ms * 100) / 100;
}
