import * as z from "zod";
import type { Reply } from "../../../net/http/message.ts";
import type { FaultContext, MaybePromise, Step } from "../fault.ts";

export const phase = z.enum(["request", "response"]).default("request")
  .describe("Acts before the upstream is called, or after it has answered");

export type Phase = z.output<typeof phase>;

/** A step that acts in the given phase. `act` may wait, throw a `Cut`, or give an answer of its own. */
export function inPhase(when: Phase, act: (ctx: FaultContext) => MaybePromise<Reply | void>): Step {
  if (when === "request") {
    return (ctx, next) => {
      const outcome = act(ctx);
      return outcome instanceof Promise ? outcome.then((reply) => reply ?? next()) : outcome ?? next();
    };
  }
  return (ctx, next) => {
    ctx.onReply("answer", () => act(ctx));
    return next();
  };
}

/** Ends a fault's sentence. */
export function phaseWords(when: Phase): string {
  return when === "response" ? " after the upstream has answered" : "";
}
