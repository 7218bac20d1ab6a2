import * as z from "zod";
import { whole } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { failure, failureOptions, USUAL_BODY } from "./support/failure.ts";
import { inPhase, phaseWords } from "./support/phase.ts";
import { plural } from "../../base/words.ts";

export const failFirstN = fault({
  name: "failFirstN",
  description: "Fails the first n requests. It is chaos-proxy's shorthand for `fail` with `when.first`.",
  options: z.object({ n: whole(1).describe("How many requests fail"), ...failureOptions(503, USUAL_BODY) }),
  example: { n: 2 },
  sparesPreflights: true,
  explain: ({ n, status, phase }) => `answers ${status} to the first ${plural(n, "request")}${phaseWords(phase)}`,
  create(options) {
    const { n, phase } = options;
    const fail = failure(options, USUAL_BODY);
    return inPhase(phase, async (ctx) => (await ctx.count({ upTo: n })).count <= n ? fail(ctx) : undefined);
  },
});
