import * as z from "zod";
import { plural } from "../../base/words.ts";
import { addressOf } from "../calls/identity.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { refuse, whole } from "../schema/values.ts";
import { condition, type ConditionContext } from "./condition.ts";

export const count = condition({
  keys: {
    skip: whole(0).optional().describe("Lets this many requests pass before counting starts"),
    first: whole(1).optional().describe("Holds for this many requests only"),
    every: whole(1).optional().describe("Holds when the count is a multiple of this"),
    per: z.enum(["rule", "url", "operation"]).optional()
      .describe(
        "Keeps one count (the default), one for each method and URL, or one for each method, path and operation",
      ),
  },
  check({ skip, first, every, per }, ctx) {
    if (every !== undefined && first !== undefined && every > first) {
      refuse(ctx, "every", `no count up to first, which is ${first}, is a multiple of it`);
    }
    if (per && (skip ?? first ?? every) === undefined) refuse(ctx, "per", "per needs a count: skip, first or every");
  },
  create(given) {
    if ((given.skip ?? given.first ?? given.every) === undefined) return undefined;
    const { skip = 0, first, every = 1, per } = given;
    const upTo = first !== undefined ? skip + first : every === 1 ? skip : undefined;
    return async (ctx) => {
      const key = per === "operation" ? await operationKey(ctx) : per === "url" ? addressOf(ctx.request) : undefined;
      const count = (await ctx.count({ key, upTo })).count - skip;
      return count >= 1 && count <= (first ?? Infinity) && count % every === 0;
    };
  },
  explain: ({ skip, first, every, per }) => [
    skip && `after ${plural(skip, "request")}`,
    first && `the ${skip ? "next" : "first"} ${first === 1 ? "request" : `${first} requests`}`,
    every && `one request in every ${every}`,
    per && per !== "rule" && `counting each ${per === "url" ? "URL" : per} apart`,
  ],
});

async function operationKey(ctx: ConditionContext): Promise<string> {
  const { method, addressee, url } = ctx.request;
  const [name = ""] = await ctx.operations();
  return `${addressOf({ method, addressee, url: pathOf(url) })} ${name}`;
}
