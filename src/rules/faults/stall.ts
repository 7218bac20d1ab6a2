import * as z from "zod";
import { chunks, knownLength } from "../../net/http/body.ts";
import { size, time } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { bodyStep } from "./support/body_fault.ts";
import { formatTime, plural } from "../../base/words.ts";

export const stall = fault({
  name: "stall",
  description: "Pauses in mid-body, then goes on.",
  options: z.object({
    afterBytes: size().default(0).describe("How many bytes are sent before the pause"),
    ms: time(1).describe("How long the pause is"),
  }),
  example: { afterBytes: 20, ms: "2s" },
  onTcp: {},
  explain: ({ afterBytes, ms }) => `pauses for ${formatTime(ms)} after ${plural(afterBytes, "byte")}`,
  create: ({ afterBytes, ms }) =>
    bodyStep("pace", (ctx, reply) => {
      const tooShort = `the body is no longer than ${plural(afterBytes, "byte")}`;
      if ((knownLength(reply) ?? Infinity) <= afterBytes) return ctx.skip(tooShort);
      ctx.arm(tooShort);
      const { body } = reply;
      reply.body = (async function* (): AsyncGenerator<Uint8Array> {
        let left = afterBytes;
        for await (const chunk of chunks(body)) {
          if (left >= 0 && left < chunk.length) {
            yield chunk.subarray(0, left);
            ctx.fire(`paused for ${formatTime(ms)} after ${plural(afterBytes, "byte")}`);
            await ctx.sleep(ms);
            yield chunk.subarray(left);
          } else yield chunk;
          left -= chunk.length;
        }
      })();
    }),
});
