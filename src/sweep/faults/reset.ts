import type { SweepFault } from "./fault.ts";

export const reset: SweepFault = {
  name: "reset",
  heading: "reset",
  description: "a reset, before the upstream sees it",
  course: "passes",
  form: ({ isGrpc }) => ({
    words: "its connection is reset",
    rule: { dropConnection: { mode: "reset", ...isGrpc && { scope: "connection" } } },
  }),
  onTcp: () => ({ words: "its connection is reset at", rule: { dropConnection: { mode: "reset" } } }),
};
