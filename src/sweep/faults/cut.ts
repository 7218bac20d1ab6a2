import type { SweepFault } from "./fault.ts";
import { grpcStatus } from "./grpc_status.ts";
import { framingOf } from "./sample_body.ts";

const words = "its answer breaks off";

const RULES = {
  sse: { sse: { cutAfter: 1 } },
  ndjson: { sse: { cutAfter: 1 } },
  length: { truncate: { fraction: 0.5 } },
  // It may never end, so half of it cannot be waited for.
  open: { truncate: { bytes: 1 } },
};

export const cut: SweepFault = {
  name: "cut",
  heading: "cut",
  description: "the answer's body breaks off",
  course: "passes",
  form({ sample, isGrpc }) {
    if (isGrpc) {
      const retryFix = "Retry around the whole call: a retry policy gives up once the response has begun.";
      return sample.grpcStatus ? undefined : { ...grpcStatus("UNAVAILABLE", { afterMessages: 1 }, words), retryFix };
    }
    const framing = framingOf(sample);
    const retryFix = "Read the body inside the retry loop, so that a broken one is retried too.";
    return framing && { words, rule: RULES[framing], retryFix };
  },
};
