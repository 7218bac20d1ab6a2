import * as z from "zod";
import { chunks } from "../../net/http/body.ts";
import { refuse, size, time } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { bodyStep } from "./support/body_fault.ts";
import { formatTime, plural } from "../../base/words.ts";

export const slice = fault({
  name: "slice",
  description: "Delivers the same body in small pieces, which finds clients that take one read for one message.",
  options: z.object({
    bytes: size(1).describe("The size of a piece"),
    jitterBytes: size().default(0).describe("How far a piece's size may differ from that, either way"),
    delayMs: time().default(0).describe("The pause between pieces. With none, a client may read several at once"),
  }).superRefine(({ bytes, jitterBytes }, ctx) => {
    if (jitterBytes >= bytes) refuse(ctx, "jitterBytes", `expected less than bytes, which is ${bytes}`);
  }),
  example: { bytes: 8, jitterBytes: 4, delayMs: 10 },
  onTcp: {},
  explain: ({ bytes, delayMs }) =>
    `sends the body in pieces of ${plural(bytes, "byte")}${delayMs > 0 ? `, ${formatTime(delayMs)} apart` : ""}`,
  create: ({ bytes, jitterBytes, delayMs }) =>
    bodyStep("pace", (ctx, reply) => {
      ctx.arm("the body fitted in one piece");
      const { body } = reply;
      const jitter = (): number => jitterBytes && Math.floor(ctx.random() * (2 * jitterBytes + 1)) - jitterBytes;
      reply.body = (async function* (): AsyncGenerator<Uint8Array> {
        let pieces = 0;
        for await (const chunk of chunks(body)) {
          for (let start = 0; start < chunk.length;) {
            if (pieces++ > 0) {
              ctx.fire(`sent the body in ${pieces} pieces`);
              // Even a pause of 0 lets the piece before leave in a packet of its own.
              await ctx.sleep(delayMs);
            }
            const end = start + bytes + jitter();
            yield chunk.subarray(start, end);
            start = end;
          }
        }
      })();
    }),
});
