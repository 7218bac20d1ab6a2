import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Answer, Failures } from "../../rules/calls/failures.ts";
import type { RuleInput } from "../../rules/config/input.ts";
import type { Kind } from "../kinds.ts";

/** A fault as one call meets it. */
export interface Form {
  /** To follow "when": what the call meets. */
  words: string;
  rule: Exclude<RuleInput, string>;
  /** What to change in a client that gave up where a retry would have saved the call, if more than to retry. */
  retryFix?: string;
  /** What mends a client that crashes on it, where the form itself tells the cause. */
  crashFix?: string;
  /** What its trial goes on to, if the client retried after this pause and did nothing wrong. */
  next?(pauseMs: number): Form | undefined;
  /** For a TCP service: whether every later exchange meets it too, and not only those like the first. */
  isBlackout?: boolean;
  /** What confirms a bug in its place, where chance could hide that in a second run of the same. */
  again?: () => Form;
}

/** A call that met no fault, and how its API fails. */
export interface Situation {
  sample: TrafficRecord;
  failures: Failures;
  isGrpc: boolean;
}

export interface SweepFault {
  name: string;
  /** Its column's heading, in six letters at most. */
  heading: string;
  description: string;
  /** How long it goes on: for the first attempt only, so that a retry gets past it, or for every one. */
  course?: "passes" | "lasts";
  /** How long it keeps a correct client waiting: not at all, for its pauses, or for its timeout. Slower faults go later. */
  wait?: "pauses" | "timeout";
  /** A fault that differs from this one only for a client that retries. */
  follows?: string;
  /** The only kinds that count under it. */
  shows?: readonly Kind[];
  /** Nothing, if this call could not meet it. */
  form(situation: Situation): Form | undefined;
  /** Its form for a TCP service, if it has one. Its words lead up to an exchange. */
  onTcp?(service: string): Form | undefined;
}

export function answering(answer: Answer | undefined, words = `it gets a ${answer?.status}`): Form | undefined {
  return answer && { words, rule: { fail: { ...answer } } };
}
