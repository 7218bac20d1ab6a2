import { HeaderList } from "../../net/http/header_list.ts";
import { bodyKind } from "../../net/http/media_type.ts";
import { statusAllowsBody } from "../../net/http/message.ts";
import type { SweepFault } from "./fault.ts";

export const cut: SweepFault = {
  heading: "cut",
  words: "its answer breaks off",
  retryFix: "Read the body inside the retry loop, so that a broken one is retried too.",
  rule({ method, status, responseHeaders, responseBytes }) {
    const headers = new HeaderList(responseHeaders);
    if (method === "HEAD" || !statusAllowsBody(status ?? 0) || responseBytes === 0) return undefined;
    if (["sse", "ndjson"].includes(bodyKind(headers))) return { sse: { cutAfter: 1 } };
    // A body with no declared length may never end, so half of it cannot be waited for.
    return { truncate: headers.has("content-length") ? { fraction: 0.5 } : { bytes: 1 } };
  },
  grpc: {
    retryFix: "Retry around the whole call: a retry policy gives up once the response has begun.",
    rule: ({ grpcStatus }) => grpcStatus ? undefined : { grpc: { status: "UNAVAILABLE", afterMessages: 1 } },
  },
};
