import { errorBody, type SweepFault } from "./fault.ts";

export const rateLimit: SweepFault = {
  heading: "limit",
  words: "it gets a 429",
  wait: "pauses",
  retryFix: "Wait for as long as Retry-After says, and then retry the call.",
  rule: () => ({ fail: { status: 429, headers: { "retry-after": 1 }, body: errorBody("Too many requests") } }),
  grpc: {
    words: "it gets RESOURCE_EXHAUSTED",
    retryFix: "Add RESOURCE_EXHAUSTED to the retry policy's retryableStatusCodes; the policy then obeys the pushback.",
    rule: () => ({ grpc: { status: "RESOURCE_EXHAUSTED", retryPushbackMs: 1000 } }),
  },
};
