import type { SweepFault } from "./fault.ts";

export const reset: SweepFault = {
  heading: "reset",
  words: "its connection is reset",
  rule: () => ({ dropConnection: { mode: "reset" } }),
  grpc: { rule: () => ({ dropConnection: { mode: "reset", scope: "connection" } }) },
};
