import type { SweepFault } from "./fault.ts";

export const hang: SweepFault = {
  name: "hang",
  heading: "hang",
  description: "no answer comes",
  course: "passes",
  wait: "timeout",
  form: () => ({ words: "no answer comes", rule: { hang: {} }, retryFix: "Retry the call when it times out." }),
  onTcp: () => ({ words: "no answer comes to", rule: { hang: {} } }),
};
