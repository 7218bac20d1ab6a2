import type { Expectations } from "../../rules/config/verdict_schema.ts";
import { couldRead } from "../../net/http/cors.ts";
import { isGrpc, PUSHBACK } from "../../net/http/grpc.ts";
import { statusMeant } from "../../base/shared/grpc_status.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { pathOf } from "../../net/http/request_target.ts";
import type { TrafficRecord } from "../journal/record.ts";
import { TCP } from "../../base/shared/tcp_url.ts";

const RETRY_WINDOW_MS = 60_000;

/** A client's leaving can be noticed this long after its next request has arrived. */
const LEAVING_MS = 50;

/** A client's timeout fires a little late, and is noticed later still. */
const TIMEOUT_GRACE_MS = 100;

/** All that the verdict keeps of one request. Times are in ms since the epoch. */
export interface Attempt {
  /** Of its journal entry. */
  readonly id: number;
  readonly start: number;
  readonly end: number;
  /** For a gRPC call, the HTTP status that means the same as `grpcStatus`. */
  readonly status: number | null;
  readonly grpcStatus: number | null;
  readonly connection: number;
  readonly keys: readonly number[];
  readonly reachedUpstream: boolean;
  /** Whether it gave the client a reason to try again. */
  readonly failed: boolean;
  /** Whether it is a write that is not safe to repeat, reached the upstream, and got no usable answer. */
  readonly isLostWrite: boolean;
  /** Whether the upstream itself answered with an error, and so wrote nothing. */
  readonly wasRefused: boolean;
  readonly waitedMs: number;
  /** What its answer's `Retry-After`, or gRPC's pushback, asked for, if the client could read that. Infinite for no retry. */
  readonly retryAfterMs?: number;
  /** Until when another attempt counts as its retry. */
  readonly deadline: number;
  /** A browser sends parallel GETs of one URL in turn, in the hope that its cache can answer the later ones. */
  readonly mayHaveQueued: boolean;
  /** How many failures came before it without a break, so that this is known when they have been forgotten. */
  streak: number;
}

/** Whether a request could be the start of any finding. Most are not, and cost the verdict next to nothing. */
export function isSuspect(record: TrafficRecord, expect: Expectations): boolean {
  if (record.protocol === TCP) return false;
  return invitesRetry(record) || waitedTooLong(record.waitedMs, expect) ||
    !!expect.noRetryOn?.includes(statusMeant(record)!);
}

export function waitedTooLong(waitedMs: number, { timeoutMs = Infinity }: Expectations): boolean {
  return waitedMs > timeoutMs + TIMEOUT_GRACE_MS;
}

/**
 * Whether the client under test sent a request. It did not if a person sent it from the dashboard, by a button or by a link.
 * Nor does a request for a lane that does not exist count, though the default lane's journal keeps it.
 */
export function isFromClient(
  { byHand, requestHeaders, responseHeaders }: Pick<TrafficRecord, "byHand" | "requestHeaders" | "responseHeaders">,
): boolean {
  const page = pathOf(new HeaderList(requestHeaders).get("referer") ?? "");
  return !byHand && !page.endsWith("/_chaos/") && !responseHeaders.includes("unknown-lane");
}

export function toAttempt(record: TrafficRecord): Attempt {
  const { id, start, durationMs, grpcStatus, outcome, connection, keys, reachedUpstream, waitedMs } = record;
  const [request, answer] = [new HeaderList(record.requestHeaders), new HeaderList(record.responseHeaders)];
  const end = start + durationMs - (outcome === "client-left" ? Math.min(LEAVING_MS, durationMs / 2) : 0);
  const failed = invitesRetry(record);
  const askedMs = !failed ? undefined : isGrpc(request) ? pushback(answer) : retryAfter(answer, end);
  return {
    id,
    start,
    end,
    status: statusMeant(record),
    grpcStatus,
    connection,
    keys,
    reachedUpstream,
    failed,
    isLostWrite: isLostWrite(record),
    wasRefused: wasRefused(record),
    waitedMs,
    retryAfterMs: askedMs && couldRead("retry-after", request, answer) ? askedMs : undefined,
    deadline: end + RETRY_WINDOW_MS + (Number.isFinite(askedMs) ? askedMs! : 0),
    mayHaveQueued: record.method === "GET" && request.has("sec-fetch-site") && request.get("pragma") !== "no-cache",
    streak: 0,
  };
}

function isLostWrite({ effect, reachedUpstream, unanswered }: TrafficRecord): boolean {
  return unanswered && reachedUpstream && effect === "write";
}

/** A timeout says nothing of what was done. A stored record has no `upstreamStatus`, and gRPC's may come after the head. */
function wasRefused(record: TrafficRecord): boolean {
  const { outcome, unanswered, upstreamStatus, grpcStatus } = record;
  const isPassedOn = outcome === "forwarded" && !unanswered && (upstreamStatus === undefined || grpcStatus !== null);
  const status = (isPassedOn ? statusMeant(record) : upstreamStatus) ?? 0;
  return status >= 400 && status !== 504;
}

/** A client that cancels a read of its own accord has not failed, and nor has one that polls for a 404 to go away. */
function invitesRetry(record: TrafficRecord): boolean {
  const { outcome, spoiled } = record;
  const status = statusMeant(record) ?? 0;
  return spoiled || status >= 500 || status === 429 || status === 408 || outcome === "upstream-error" ||
    outcome === "injected" && status >= 400 || isLostWrite(record);
}

/** gRPC clients do not read `Retry-After`, even on an HTTP error. A pushback that is negative, or no number, forbids a retry (gRFC A6). */
function pushback(headers: HeaderList): number | undefined {
  const value = headers.get(PUSHBACK);
  if (value === undefined) return undefined;
  return /^\d+$/.test(value) ? Number(value) || undefined : Infinity;
}

/** RFC 9110, 10.2.3: seconds, or a date. Some APIs add `Retry-After-Ms`, which their SDKs obey in its place. */
function retryAfter(headers: HeaderList, sentAt: number): number | undefined {
  const value = headers.get("retry-after") ?? "";
  // Each of the three forms of date starts with the day. The oldest names no zone, and is in GMT too.
  const date = /^[A-Z][a-z]{2,8},? /.test(value) ? Date.parse(value.endsWith("GMT") ? value : `${value} GMT`) : NaN;
  const asked = /^\d+$/.test(value) ? Number(value) * 1000 : date - sentAt;
  const ms = Math.min(asked, Number(headers.get("retry-after-ms") ?? Infinity));
  return ms > 0 ? ms : undefined;
}
