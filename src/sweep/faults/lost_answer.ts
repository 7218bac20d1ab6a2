import type { SweepFault } from "./fault.ts";

export const lostAnswer: SweepFault = {
  heading: "lost",
  words: "its answer is lost",
  rule: () => ({ dropConnection: { phase: "response" } }),
  grpc: { rule: () => ({ grpc: { status: "UNAVAILABLE", phase: "response" } }) },
};
