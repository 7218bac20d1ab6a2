import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { RuleInput } from "../../rules/config/input.ts";

/** A fault as one kind of call meets it. */
export interface FaultForm {
  /** To follow "when": what the call meets. */
  words: string;
  /** What to change in a client that gave up where a retry would have saved the call, if more than to retry. */
  retryFix?: string;
  /** Its rule's faults, given a request that met none; nothing if it cannot apply. */
  rule(sample: TrafficRecord): Exclude<RuleInput, string> | undefined;
}

export interface SweepFault extends FaultForm {
  /** Its column's heading, in six letters at most. */
  heading: string;
  /** Whether it meets every attempt, and not only the first. No retry can then save the call. */
  lasts?: boolean;
  /** How long it keeps a correct client waiting: not at all, for its pauses, or for its timeout. Slower faults go later. */
  wait?: "pauses" | "timeout";
  /** What differs for gRPC. A stream that is reset reads as INTERNAL, which no client need retry; a real loss reads as UNAVAILABLE. */
  grpc?: Partial<FaultForm>;
}

export function errorBody(message: string): object {
  return { error: { message } };
}
