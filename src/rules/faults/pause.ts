import * as z from "zod";
import { formatTime } from "../../base/words.ts";
import { CONTENT_LIMIT } from "../calls/body_watcher.ts";
import { buffer, knownLength } from "../../net/http/body.ts";
import type { Reply } from "../../net/http/message.ts";
import { time } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { phase, phaseWords } from "./support/phase.ts";

/** How long a body of no stated length is read before the pause is shown. */
const UNSTATED_LENGTH_MS = 500;

export const pause = fault({
  name: "pause",
  description: "Holds the request until a person lets it go on, or picks a fault for it, in the dashboard or the API.",
  options: z.object({
    phase,
    timeoutMs: time(1).default(5 * 60_000).describe("After this long it goes on by itself"),
  }),
  example: { timeoutMs: "2s" },
  sparesPreflights: true,
  needsOneInstance: true,
  onTcp: {},
  explain: ({ phase, timeoutMs }) => `waits for a person${phaseWords(phase)}, for ${formatTime(timeoutMs)} at most`,
  create({ phase, timeoutMs }) {
    const hold = async (ctx: FaultContext, next: () => Promise<Reply>, reply?: Reply): Promise<Reply> => {
      // The person wants to see the body. One of no stated length may never end, and one that awaits a 100 never start.
      const message = reply ?? ctx.request;
      const length = knownLength(message);
      if (length !== 0 && !message.headers.has("expect")) {
        await buffer(message, CONTENT_LIMIT, length === undefined ? UNSTATED_LENGTH_MS : undefined);
      }
      ctx.fire("waited for a person");
      const resume = await ctx.pause(timeoutMs, reply);
      ctx.fire(resume ? "waited until it was released" : `waited ${formatTime(timeoutMs)}, and nobody released it`);
      return resume ? resume(next) : next();
    };
    return (ctx, next) => {
      if (phase === "request") return hold(ctx, next);
      ctx.onReply("answer", (reply) => hold(ctx, () => Promise.resolve(reply), reply));
      return next();
    };
  },
});
