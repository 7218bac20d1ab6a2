import type { RuleInput } from "../rules/config/input.ts";
import { isGrpc } from "../net/http/grpc.ts";
import { HeaderList } from "../net/http/header_list.ts";
import { bodyKind } from "../net/http/media_type.ts";
import { statusAllowsBody } from "../net/http/message.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";

export interface SweepFault {
  /** Its column's heading, in six letters at most. */
  heading: string;
  /** To follow "when": what the endpoint meets. */
  words: string;
  /** What to change in a client that gave up where a retry would have saved the call, if more than to retry. */
  retryFix?: string;
  /** Whether it meets every attempt, and not only the first. No retry can then save the call. */
  lasts?: boolean;
  /** Its faults, given a request that met none; nothing if it cannot apply. */
  rule(sample: TrafficRecord): Exclude<RuleInput, string> | undefined;
}

const failure = (message: string): object => ({ error: { message } });

const GATEWAY_PAGE = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>\n";

const DEFINED = {
  error: {
    heading: "error",
    words: "it gets a 503",
    rule: () => ({ fail: { status: 503, body: failure("Service unavailable") } }),
  },
  "rate-limit": {
    heading: "limit",
    words: "it gets a 429",
    retryFix: "Wait for as long as Retry-After says, and then retry the call.",
    rule: () => ({ fail: { status: 429, headers: { "retry-after": 1 }, body: failure("Too many requests") } }),
  },
  reset: {
    heading: "reset",
    words: "its connection is reset",
    rule: () => ({ dropConnection: { mode: "reset" } }),
  },
  "lost-answer": {
    heading: "lost",
    words: "its answer is lost",
    rule: () => ({ dropConnection: { phase: "response" } }),
  },
  cut: {
    heading: "cut",
    words: "its answer breaks off",
    retryFix: "Read the body inside the retry loop, so that a broken one is retried too.",
    rule: cutRule,
  },
  hang: {
    heading: "hang",
    words: "no answer comes",
    retryFix: "Retry the call when it times out.",
    rule: () => ({ hang: {} }),
  },
  outage: {
    heading: "outage",
    words: "every attempt gets a 502",
    lasts: true,
    rule: () => ({ fail: { status: 502, headers: { "content-type": "text/html" }, body: GATEWAY_PAGE } }),
  },
} satisfies Record<string, SweepFault>;

export type FaultName = keyof typeof DEFINED;

export const SWEEP_FAULTS: Record<FaultName, SweepFault> = DEFINED;

export const FAULT_NAMES = Object.keys(DEFINED) as FaultName[];

/** A stream that is reset reads as INTERNAL, which no client need retry. A real loss reads as UNAVAILABLE, as these do. */
const GRPC_FORMS: Partial<Record<FaultName, Partial<SweepFault>>> = {
  error: { words: "it gets UNAVAILABLE", rule: () => ({ grpc: { status: "UNAVAILABLE" } }) },
  "rate-limit": {
    words: "it gets RESOURCE_EXHAUSTED",
    retryFix: "Add RESOURCE_EXHAUSTED to the retry policy's retryableStatusCodes; the policy then obeys the pushback.",
    rule: () => ({ grpc: { status: "RESOURCE_EXHAUSTED", retryPushbackMs: 1000 } }),
  },
  reset: { rule: () => ({ dropConnection: { mode: "reset", scope: "connection" } }) },
  "lost-answer": { rule: () => ({ grpc: { status: "UNAVAILABLE", phase: "response" } }) },
  cut: {
    retryFix: "Retry around the whole call: a retry policy gives up once the response has begun.",
    rule: ({ grpcStatus }) => grpcStatus ? undefined : { grpc: { status: "UNAVAILABLE", afterMessages: 1 } },
  },
  outage: { words: "every attempt gets UNAVAILABLE", rule: () => ({ grpc: { status: "UNAVAILABLE" } }) },
};

/** A fault in the form that it takes for a request. */
export function formOf({ fault, sample }: { fault: FaultName; sample: TrafficRecord }): SweepFault {
  return { ...SWEEP_FAULTS[fault], ...isGrpc(new HeaderList(sample.requestHeaders)) && GRPC_FORMS[fault] };
}

function cutRule({ method, status, responseHeaders }: TrafficRecord): ReturnType<SweepFault["rule"]> {
  const headers = new HeaderList(responseHeaders);
  const length = headers.get("content-length");
  if (method === "HEAD" || !statusAllowsBody(status ?? 0) || length === "0") return undefined;
  if (["sse", "ndjson"].includes(bodyKind(headers))) return { sse: { cutAfter: 1 } };
  // A body with no declared length may never end, so half of it cannot be waited for.
  return { truncate: length === undefined ? { bytes: 1 } : { fraction: 0.5 } };
}
