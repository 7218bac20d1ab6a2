import * as z from "zod";
import { openToPage } from "../http/cors.ts";
import { answer } from "../http/message.ts";
import { time } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { onBody } from "./support/body_fault.ts";
import { corsOption } from "./support/failure.ts";
import { paced } from "./support/pace.ts";
import { formatTime } from "../base/words.ts";

export const headerFaults = fault({
  name: "headerFaults",
  description: "Lets each caller choose its own faults with Envoy's headers, which it strips: " +
    "x-envoy-fault-delay-request (ms), -abort-request (a status), -throughput-response (KiB/s), and a -percentage twin " +
    "of each.",
  options: z.object({
    maxDelayMs: time().default(60_000).describe("A longer delay is shortened to this"),
    cors: corsOption,
  }),
  example: { maxDelayMs: "10s" },
  explain: () => "obeys the caller's x-envoy-fault headers",
  create: ({ maxDelayMs, cors }) => async (ctx, next) => {
    const delay = take(ctx, "delay-request", 0, Infinity);
    const status = take(ctx, "abort-request", 200, 599);
    const kib = take(ctx, "throughput-response", 1, Infinity);
    const done: string[] = [];
    const fire = (detail: string): void => {
      if (!done.includes(detail)) done.push(detail);
      ctx.fire(done.join(", "));
    };
    if (delay) {
      fire(`waited ${formatTime(Math.min(delay, maxDelayMs))}`);
      await ctx.sleep(Math.min(delay, maxDelayMs));
    }
    if (status) {
      fire(`answered ${status}`);
      const reply = answer(status, "Aborted by x-envoy-fault-abort-request");
      if (cors !== false) openToPage(ctx.request.headers, reply.headers);
      return reply;
    }
    if (kib) {
      onBody(ctx, "pace", (_, reply) => {
        const rate = kib * 1024;
        ctx.arm("the body was empty");
        const held = (): void => fire(`paced to ${kib} KiB a second`);
        reply.body = paced(ctx, reply.body, { rate, chunkSize: Math.ceil(rate / 16), held });
      });
    }
    return next();
  },
});

/** Removes a header and its percentage twin, and gives its value if that is valid and the draw falls its way. */
function take(ctx: FaultContext, what: string, min: number, max: number): number | undefined {
  const read = (name: string, low: number, high: number): number | undefined => {
    const text = ctx.request.headers.get(name);
    if (text === undefined) return undefined;
    ctx.request.headers.delete(name);
    if (/^\d+$/.test(text) && Number(text) >= low && Number(text) <= high) return Number(text);
    ctx.skip(`${name} is not a whole number ${high === Infinity ? `of ${low} or more` : `from ${low} to ${high}`}`);
    return NaN;
  };
  const value = read(`x-envoy-fault-${what}`, min, max);
  const percentage = read(`x-envoy-fault-${what}-percentage`, 0, Infinity) ?? 100;
  return value && ctx.random(what) * 100 < percentage ? value : undefined;
}
