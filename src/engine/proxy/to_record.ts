// What an exchange leaves behind.
import type { Entry } from "../../base/api.ts";
import { wallClock } from "../../base/wall_clock.ts";
import { DEADLINE_EXCEEDED, fieldsOf, grpcStatusOf, isFailure } from "../../net/http/grpc.ts";
import { isLive } from "../../net/http/media_type.ts";
import type { Reply } from "../../net/http/message.ts";
import { NO_CODE, NO_FRAME } from "../../net/http/tunnel.ts";
import type { Ending, Link } from "../../net/listeners/link.ts";
import type { Call } from "../../rules/calls/call.ts";
import type { FaultResult, SocketRecord, TrafficRecord } from "../journal/record.ts";
import type { Metered } from "./meters.ts";
import { EMPTY_BODY_HASH, type RequestBody } from "./request_body.ts";
import type { Waits } from "./waits.ts";

/** A client that stays this long after a response's head was waiting for its body, and not just for the status. */
const READING_MS = 150;

/** Normal closure, going away, and none given (RFC 6455, 7.4.1). */
const ORDERLY_CODES = [1000, 1001, NO_CODE];

const NONE: readonly never[] = [];

export interface Recordable
  extends Metered, Pick<TrafficRecord, "upstreamMs" | "upstreamStatus" | "waitedMs" | "reachedUpstream" | "spoiled"> {
  readonly link: Link;
  readonly body: RequestBody | null;
  readonly arrived: number;
  readonly sent: Reply | undefined;
  readonly sentAt: number;
  readonly results: readonly FaultResult[] | undefined;
  readonly waits: Pick<Waits, "injectedMs" | "heldMs"> | undefined;
  describeCall(): Call;
}

export function recordOf(exchange: Recordable, ending: Ending, socket: SocketRecord | undefined): TrafficRecord {
  const { sent, body, received, waits } = exchange;
  const { addressee } = received;
  const isCaptured = exchange.bodyBytes > 0 && !socket;
  const now = performance.now();
  const { operation, effect, callId, keys } = exchange.describeCall();
  const spoiled = exchange.spoiled || exchange.reachedUpstream && sent?.source === "fault" && isFailure(sent);
  const grpcStatus = sent ? grpcStatusOf(sent, ending === "complete" || ending === "broken") : null;
  // Leaving a live stream is how a client says that it has had enough.
  const gaveUp = ending === "left" && (!sent || !isLive(sent.headers) && now - exchange.sentAt > READING_MS);
  const outcome = outcomeOf(ending, sent);
  return {
    id: 0,
    start: wallClock(exchange.arrived, now),
    durationMs: now - exchange.arrived,
    upstreamMs: exchange.upstreamMs,
    injectedMs: waits?.injectedMs ?? 0,
    heldMs: waits?.heldMs ?? 0,
    waitedMs: exchange.waitedMs,
    version: exchange.snapshot.info.version,
    connection: exchange.link.connection,
    byHand: exchange.link.byHand ?? false,
    host: addressee.site.host,
    service: addressee.service,
    scheme: received.scheme,
    intercepted: addressee.isIntercepted,
    protocol: exchange.link.protocol,
    grpcStatus,
    method: received.method,
    url: received.url,
    operation,
    effect,
    callId,
    keys,
    requestHeaders: received.headers.raw,
    responseHeaders: sent && !sent.cut ? fieldsOf(sent, grpcStatus) : NONE,
    bodyHash: body ? body.seen.hash : EMPTY_BODY_HASH,
    requestBytes: exchange.requestFlow?.bytes ?? 0,
    responseBytes: exchange.responseFlow?.bytes ?? 0,
    requestFlow: isCaptured ? exchange.requestFlow : undefined,
    responseFlow: isCaptured ? exchange.responseFlow : undefined,
    socket,
    status: sent && sent.reset === undefined && !sent.cut ? sent.status : null,
    outcome,
    reachedUpstream: exchange.reachedUpstream,
    spoiled,
    // A gRPC client's timeout travels with its call, so the upstream may be the first to act on it.
    unanswered: spoiled || gaveUp || outcome === "upstream-error" || grpcStatus === DEADLINE_EXCEEDED,
    results: exchange.results ?? NONE,
    earlier: 0,
    origin: received.origin,
    upstreamStatus: exchange.upstreamStatus,
    headMs: sent && exchange.sentAt - exchange.arrived,
  };
}

/** What is added to a WebSocket's record when it closes. */
export function closingOf(exchange: Recordable, ending: Ending): SocketRecord["closed"] {
  const { spoiled, arrived, waits, sent, received } = exchange;
  const { by, code } = sent?.tunnel?.closing ?? { by: "proxy", code: NO_FRAME };
  const closeCode = received.websocket && sent?.status === 101 ? code : undefined;
  const hasFailed = by === "upstream" && closeCode !== undefined && !ORDERLY_CODES.includes(closeCode);
  return {
    durationMs: performance.now() - arrived,
    injectedMs: waits?.injectedMs ?? 0,
    outcome: spoiled ? "dropped" : ending === "broken" || hasFailed ? "upstream-error" : "forwarded",
    spoiled,
    closedBy: by === "proxy" && spoiled ? "fault" : by,
    closeCode,
  };
}

function outcomeOf(ending: Ending, sent: Reply | undefined): Entry["outcome"] {
  if (ending === "left") return "client-left";
  if (ending === "cut") return "dropped";
  if (ending === "broken" || sent?.source === "proxy") return "upstream-error";
  return sent?.source === "fault" ? "injected" : "forwarded";
}
