import * as z from "zod";
import { chunks, knownLength } from "../../net/http/body.ts";
import { Cut } from "../../net/http/failures.ts";
import type { Body } from "../../net/http/message.ts";
import { probability, refuse, size } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { bodyStep, measure } from "./support/body_fault.ts";
import { formatShare, plural } from "../../base/words.ts";

export const truncate = fault({
  name: "truncate",
  description: "Sends the head and part of the body, then closes the connection, so the client sees a broken body.",
  options: z.object({
    bytes: size().optional().describe("How many bytes are sent"),
    fraction: probability().optional().describe("What share is sent. A body with no declared length is buffered first"),
  }).superRefine(({ bytes, fraction }, ctx) => {
    if ((bytes === undefined) === (fraction === undefined)) refuse(ctx, undefined, "expected either bytes or fraction");
    if (fraction === 1) refuse(ctx, "fraction", "expected less than 1, since the whole body would be sent");
  }),
  example: { fraction: "50%" },
  sparesPreflights: true,
  onTcp: {},
  explain: ({ bytes, fraction }) =>
    `cuts the response off after ${bytes === undefined ? formatShare(fraction!) : plural(bytes, "byte")}`,
  create: ({ bytes, fraction }) =>
    bodyStep("framing", async (ctx, reply) => {
      const length = bytes === undefined ? await measure(reply) : knownLength(reply) ?? Infinity;
      if (typeof length === "string") return ctx.skip(length);
      const limit = bytes ?? Math.floor(length * fraction!);
      const tooShort = `the body is no longer than ${plural(limit, "byte")}`;
      if (length <= limit) return ctx.skip(tooShort);
      ctx.arm(tooShort, { spoils: true });
      reply.body = cutAfter(ctx, reply.body, limit);
    }),
});

async function* cutAfter(ctx: FaultContext, body: Body, limit: number): AsyncGenerator<Uint8Array> {
  let left = limit;
  for await (const chunk of limit === 0 ? [new Uint8Array()] : chunks(body)) {
    yield chunk.subarray(0, left);
    left -= chunk.length;
    if (left > 0) continue;
    ctx.fire(`cut the body off after ${plural(limit, "byte")}`);
    throw new Cut();
  }
}
