import * as z from "zod";
import { openToPage } from "../../net/http/cors.ts";
import { answer } from "../../net/http/message.ts";
import { time, whole } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { clientKey, keyOf } from "./support/client_key.ts";
import { corsOption } from "./support/failure.ts";
import { formatTime, plural } from "../../base/words.ts";

export const rateLimit = fault({
  name: "rateLimit",
  description: "Allows each client so many requests in a fixed window, and answers the rest with 429 and Retry-After.",
  options: z.object({
    limit: whole(1).describe("Requests allowed in a window"),
    windowMs: time(1).describe("The window's length, from a client's first request"),
    key: clientKey,
    cors: corsOption,
  }),
  example: { limit: 5, windowMs: "10s" },
  sparesPreflights: true,
  explain: ({ limit, windowMs, key }) =>
    `allows ${plural(limit, "request")} in ${formatTime(windowMs)} for each ${key ?? "IP"}`,
  create: ({ limit, windowMs, key, cors }) => async (ctx, next) => {
    const { count, resetAt } = await ctx.count({ key: keyOf(ctx, key), windowMs, upTo: limit });
    if (count > limit) ctx.fire(`answered 429, over the limit of ${limit}`);
    const retryAfter = String(Math.max(1, Math.ceil((resetAt - ctx.now()) / 1000)));
    const reply = count > limit ? answer(429, "Rate limit exceeded", { "Retry-After": retryAfter }) : await next();
    // A later rateLimit that refused the request has set the figures that explain its 429.
    if (reply.source === "fault" && reply.status === 429 && reply.headers.has("X-RateLimit-Limit")) return reply;
    reply.headers.set("X-RateLimit-Limit", String(limit));
    reply.headers.set("X-RateLimit-Remaining", String(Math.max(0, limit - count)));
    reply.headers.set("X-RateLimit-Reset", String(Math.ceil(resetAt / 1000)));
    if (count > limit && cors !== false) openToPage(ctx.request.headers, reply.headers);
    return reply;
  },
});
