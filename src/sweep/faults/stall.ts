import type { SweepFault } from "./fault.ts";
import { framingOf, hasLastEvent } from "./sample_body.ts";

const FOR_EVER = "24h";

export const stall: SweepFault = {
  name: "stall",
  heading: "stall",
  description: "the head and part of the body, then silence",
  course: "passes",
  wait: "timeout",
  form({ sample, isGrpc }) {
    const framing = framingOf(sample);
    // A gRPC deadline covers the whole call. A stream that the client itself ends is a subscription, which may be silent.
    if (!framing || isGrpc || sample.outcome === "client-left" && !hasLastEvent(sample)) return undefined;
    const isEvents = framing === "sse" || framing === "ndjson";
    return {
      words: "its answer stalls in mid-body",
      rule: isEvents
        ? { sse: { stallAfter: 1, stallMs: FOR_EVER } }
        : { stall: { afterBytes: Math.min(1, sample.responseBytes! - 1), ms: FOR_EVER } },
      retryFix: "Retry the call when its body times out.",
    };
  },
};
