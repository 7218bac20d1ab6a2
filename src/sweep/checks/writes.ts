// What the upstream took, and when two writes are the same.
import { statusMeant } from "../../base/shared/grpc_status.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { parseFields, pathOf, queryOf } from "../../net/http/request_target.ts";
import { isErrorAnswer } from "../../rules/calls/error_answer.ts";
import { sitesOf } from "../plan/callers.ts";
import { fileOf } from "../sources.ts";
import { contentOf } from "../texts.ts";

/** A UUID, or a time as text or since the epoch. A retry may make these anew. */
const FRESH = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*|^1\d{9}(\d{3}|\.\d+)?$/gi;

const TELEMETRY_WORDS =
  "logs?|logging|metrics?|analytics|telemetry|traces|spans|beacon|track|tracking|statsd?|heartbeat";
const TELEMETRY_PATH = new RegExp(
  `/(${TELEMETRY_WORDS})(/|\\.\\w+$|$)|^(/(api|v\\d+))*/(events?|collect|capture|envelope|ping|identify)/?$|/envelope/$`,
  "i",
);
const TELEMETRY_NAME = /analytics|telemetry|metrics|segment|mixpanel|amplitude|posthog|sentry|datadog|otlp|otel\b/i;

const UNDOING = /cancel|refund|revert|rollback|abort|void|release|delete|remove|undo/i;

/** Whether the upstream got a write and did not refuse it, whatever its client then heard. */
export function isAccepted(record: TrafficRecord): boolean {
  const isHeard = record.outcome === "forwarded" && !record.spoiled;
  const status = (isHeard ? statusMeant(record) : record.upstreamStatus) ?? 200;
  return record.effect !== "read" && record.reachedUpstream && status < 400 && status !== 307 && status !== 308 &&
    !(isHeard && isErrorAnswer(record.texts?.response ?? ""));
}

/** The accepted writes, where those under one idempotency key are one. */
export function acceptedWrites(records: readonly TrafficRecord[]): TrafficRecord[] {
  const seen = new Set<string>();
  return records.filter(isAccepted).filter(({ keys, method, url, operation }) => {
    const own = keys.map((key) => `${key} ${method} ${pathOf(url)} ${operation}`);
    const isRepeat = own.some((key) => seen.has(key));
    for (const key of own) seen.add(key);
    return !isRepeat;
  });
}

/** Logs, metrics and analytics: nobody's data is lost or doubled with one. */
export function isTelemetry(record: TrafficRecord): boolean {
  const { url, host, service, requestHeaders } = record;
  const agent = new HeaderList(requestHeaders).get("user-agent");
  const [site, ...callers] = sitesOf(record);
  // One caller alone may only be a wrapper that times the call.
  const isForTelemetry = callers.length > 0 &&
    callers.every((one) => TELEMETRY_NAME.test(one) || fileOf(one) === fileOf(site)) &&
    TELEMETRY_NAME.test(callers.at(-1)!);
  return isForTelemetry || TELEMETRY_PATH.test(pathOf(url)) ||
    TELEMETRY_NAME.test([host, service, agent, site].join(" "));
}

/** Whether a request looks as if it takes an earlier write back. */
export function isUndoing({ method, url, operation, effect }: TrafficRecord): boolean {
  return method === "DELETE" || effect !== "read" && UNDOING.test(`${pathOf(url)} ${operation}`);
}

/** A request's path, query and body, by name. A body that is neither JSON nor a form is one field. */
export function fieldsOf(record: TrafficRecord): Map<string, string> {
  const fields = new Map([["path", pathOf(record.url)]]);
  const add = (name: string, value: unknown): void => {
    if (typeof value !== "object" || value === null) fields.set(name, String(value));
    else for (const [key, inner] of Object.entries(value)) add(`${name}/${key}`, inner);
  };
  add("?", Object.fromEntries(parseFields(queryOf(record.url))));
  const content = contentOf(record, "request");
  const isMultipart = content.text.startsWith("--");
  const text = record.texts?.request === undefined || isMultipart
    ? `${record.callId ?? record.bodyHash}`
    : content.text;
  add("body", content.format === "form" ? Object.fromEntries(content.fields) : content.json ?? text);
  return fields;
}

/** The same for two writes that differ only in what is made anew each time. `unsteady` are fields that are known to be. */
export function gistOf(record: TrafficRecord, unsteady: ReadonlySet<string>): string {
  const steady = [...fieldsOf(record)].filter(([name]) => !unsteady.has(name));
  return JSON.stringify(steady.map(([name, value]) => [name, value.replace(FRESH, "")]).sort());
}
