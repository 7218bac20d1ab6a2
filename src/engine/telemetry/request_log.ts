import type { Log } from "../../base/log.ts";
import { toEntry } from "../journal/entry.ts";
import type { Observer } from "../journal/observer.ts";

/** Logs one line for each request. */
export function requestLog(event: NonNullable<Log["event"]>): Observer {
  return {
    onEnd(exchange, record): void {
      const { lane, version, method, path, query, status, outcome, durationMs, faults } = toEntry(
        record,
        exchange.lane,
      );
      const fired = faults.filter(({ skipped }) => !skipped).map(({ rule, fault }) => `${rule}:${fault}`).join(",");
      const url = query ? `${path}?${query}` : path;
      const fields = { method, path: url, status, outcome, duration_ms: durationMs, version };
      event("request", {
        ...fields,
        ...record.service && { service: record.service, host: record.host },
        grpc_status: record.grpcStatus ?? undefined,
        error: record.cause,
        lane: lane ?? undefined,
        faults: fired || undefined,
      });
    },
  };
}
