import * as z from "zod";
import { buffer } from "../../net/http/body.ts";
import { whole } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";

export const duplicate = fault({
  name: "duplicate",
  description: "Delivers the request again once the upstream has answered it. The client gets the first answer.",
  options: z.object({ times: whole(2, 100).default(2).describe("How many deliveries there are in all") }),
  example: { times: 2 },
  explain: ({ times }) => `delivers the request ${times} times`,
  actsOnRequest: () => true,
  create: ({ times }) => (ctx, next) => {
    ctx.aroundUpstream(async (_, send) => {
      const body = ctx.request.websocket ? "a WebSocket handshake cannot be repeated" : await buffer(ctx.request);
      if (typeof body === "string") {
        ctx.skip(body);
        return send();
      }
      const kept = ctx.request.body;
      const reply = await send();
      if (reply.source !== "upstream") {
        ctx.skip("the upstream did not answer the first delivery");
        return reply;
      }
      // A fault nearer the upstream may have turned the body into a stream, which is now spent.
      ctx.request.body = kept;
      ctx.fire(`delivered the request ${times} times`);
      deliver(ctx, times - 1).catch(() => ctx.skip("a copy did not reach the upstream"));
      return reply;
    });
    return next();
  },
});

async function deliver(ctx: FaultContext, copies: number): Promise<void> {
  for (let i = 0; i < copies; i++) await ctx.resend();
}
