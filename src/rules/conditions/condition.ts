import type * as z from "zod";
import type { FaultContext, MaybePromise } from "../faults/fault.ts";

/** What a condition may know of a request. */
export type ConditionContext = Pick<FaultContext, "request" | "content" | "operations" | "now" | "count" | "random">;

export type Test = (ctx: ConditionContext) => MaybePromise<boolean>;

type Given<Keys extends z.ZodRawShape> = z.output<z.ZodObject<Keys>>;

/** One kind of test in a rule's `when`. */
export interface Condition<Keys extends z.ZodRawShape = z.ZodRawShape> {
  /** Its keys, all optional. They give the validation, the types, the dashboard's form and the reference. */
  readonly keys: Keys;
  /** Refuses values that contradict each other. */
  check?(given: Given<Keys>, ctx: z.RefinementCtx): void;
  /** Gives nothing if its keys ask for nothing. `since` is when the rules took effect. */
  create(given: Given<Keys>, since: number): Test | undefined;
  /** Its phrases in the rule's sentence, such as "POST only". Empty ones are left out. */
  explain(given: Given<Keys>): (string | false | 0 | undefined)[];
}

/** Gives a condition's methods the type of its keys. */
export function condition<Keys extends z.ZodRawShape>(definition: Condition<Keys>): Condition<Keys> {
  return definition;
}
