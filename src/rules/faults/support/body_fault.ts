import { buffer, knownLength } from "../../../net/http/body.ts";
import { isGrpc } from "../../../net/http/grpc.ts";
import { isLive } from "../../../net/http/media_type.ts";
import type { Reply } from "../../../net/http/message.ts";
import type { FaultContext, MaybePromise, Stage, Step } from "../fault.ts";

type Act = (ctx: FaultContext, reply: Reply) => MaybePromise<void>;

/** Acts on the response's body at a stage, or notes that there is none. */
export function onBody(ctx: FaultContext, stage: Stage, act: Act): void {
  ctx.onReply(stage, (reply) => {
    if (reply.tunnel) return ctx.skip("a WebSocket has no body");
    return knownLength(reply) === 0 ? ctx.skip("the response has no body") : act(ctx, reply);
  });
}

/** The step of a fault that does only that. */
export function bodyStep(stage: Stage, act: Act): Step {
  return (ctx, next) => {
    onBody(ctx, stage, act);
    return next();
  };
}

/** The body's length, buffering it only if it declares none; or the reason why that cannot be known. */
export async function measure(reply: Reply): Promise<number | string> {
  const length = knownLength(reply);
  if (length !== undefined) return length;
  if (isLive(reply.headers) && !isGrpc(reply.headers)) return "a live stream has no length";
  const bytes = await buffer(reply);
  return typeof bytes === "string" ? bytes : bytes.length;
}
