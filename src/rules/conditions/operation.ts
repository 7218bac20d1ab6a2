import * as z from "zod";
import { wildcard } from "../schema/wildcard.ts";
import { condition } from "./condition.ts";

export const operation = condition({
  keys: {
    operation: z.array(z.string().min(1, "expected an operation's name")).min(1, "expected at least one name")
      .optional()
      .describe("The request's operation is this one, or in this list; `*` is a wildcard"),
  },
  create({ operation }) {
    const tests = operation?.map(wildcard);
    return tests && (async (ctx) => (await ctx.operations()).some((name) => tests.some((fits) => fits(name))));
  },
  explain: ({ operation }) => [operation && `the operation ${operation.join(" or ")}`],
});
