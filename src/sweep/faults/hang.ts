import type { SweepFault } from "./fault.ts";

export const hang: SweepFault = {
  heading: "hang",
  words: "no answer comes",
  wait: "timeout",
  retryFix: "Retry the call when it times out.",
  rule: () => ({ hang: {} }),
};
