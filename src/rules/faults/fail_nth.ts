import * as z from "zod";
import { whole } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { failure, failureOptions } from "./support/failure.ts";
import { inPhase, phaseWords } from "./support/phase.ts";

export const failNth = fault({
  name: "failNth",
  description: "Fails every n-th request. It is chaos-proxy's shorthand for `fail` with `when.every`.",
  options: z.object({
    n: whole(1).describe("One request in this many fails"),
    ...failureOptions(500, "Failed on request #<n>"),
  }),
  example: { n: 3 },
  sparesPreflights: true,
  explain: ({ n, status, phase }) => `answers ${status} to one request in every ${n}${phaseWords(phase)}`,
  create(options) {
    const { n, phase } = options;
    const fail = failure(options, `Failed on request #${n}`);
    return inPhase(phase, async (ctx) => (await ctx.count()).count % n === 0 ? fail(ctx) : undefined);
  },
});
