import * as z from "zod";
import { probability } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { failure, failureOptions } from "./support/failure.ts";
import { drawsFor, ownSeed } from "./support/own_seed.ts";
import { inPhase, phaseWords } from "./support/phase.ts";
import { formatShare } from "../../base/words.ts";

const BODY = "Random failure";

export const failRandomly = fault({
  name: "failRandomly",
  description: "Fails a share of the requests. It is chaos-proxy's shorthand for `fail` with `when.probability`.",
  options: z.object({
    rate: probability().describe("The share of requests that fail"),
    ...failureOptions(503, BODY),
    seed: ownSeed,
  }),
  example: { rate: "20%", status: 503 },
  sparesPreflights: true,
  explain: ({ rate, status, phase }) => `answers ${status} to ${formatShare(rate)} of requests${phaseWords(phase)}`,
  create(options) {
    const [draw, fail] = [drawsFor(options.seed), failure(options, BODY)];
    return inPhase(options.phase, (ctx) => draw(ctx) < options.rate ? fail(ctx) : undefined);
  },
});
