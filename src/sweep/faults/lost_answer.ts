import type { Form, SweepFault } from "./fault.ts";
import { grpcStatus } from "./grpc_status.ts";

export const lostAnswer: SweepFault = {
  name: "lost-answer",
  heading: "lost",
  description: "the upstream handles it, and the answer is lost",
  course: "passes",
  form: ({ isGrpc }) => losing(isGrpc, "its answer is lost"),
  onTcp: () => losing(false, "the answer is lost to"),
};

export function losing(isGrpc: boolean, words: string): Form {
  const phase = "response";
  return isGrpc ? grpcStatus("UNAVAILABLE", { phase }, words) : { words, rule: { dropConnection: { phase } } };
}
