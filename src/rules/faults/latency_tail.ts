import * as z from "zod";
import { MAX_TIME_MS, refuse, time } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { inPhase, phase, phaseWords } from "./support/phase.ts";
import { wait } from "./support/wait.ts";
import { formatTime } from "../../base/words.ts";

/** The 99th percentile of the standard normal distribution. */
const Z99 = 2.3263478740408408;

export const latencyTail = fault({
  name: "latencyTail",
  description: "Waits a lognormal time: most requests are near the median and a few are very slow, as in production.",
  options: z.object({
    medianMs: time(1).describe("Half of the waits are shorter than this"),
    p99Ms: time(1).describe("One wait in a hundred is longer than this"),
    maxMs: time(1).optional().describe("No wait is longer than this"),
    phase,
  }).superRefine(({ medianMs, p99Ms, maxMs = Infinity }, ctx) => {
    if (p99Ms < medianMs) refuse(ctx, "p99Ms", `expected at least medianMs, which is ${medianMs}`);
    if (maxMs < medianMs) refuse(ctx, "maxMs", `expected at least medianMs, which is ${medianMs}`);
  }),
  example: { medianMs: 80, p99Ms: "2s", maxMs: "5s" },
  onTcp: {},
  explain: ({ medianMs, p99Ms, phase }) =>
    `waits about ${formatTime(medianMs)}, and over ${formatTime(p99Ms)} once in 100 times${phaseWords(phase)}`,
  create({ medianMs, p99Ms, maxMs = MAX_TIME_MS, phase }) {
    const sigma = Math.log(p99Ms / medianMs) / Z99;
    return inPhase(phase, (ctx) => {
      // The Box-Muller transform.
      const normal = Math.sqrt(-2 * Math.log(1 - ctx.random())) * Math.cos(2 * Math.PI * ctx.random());
      return wait(ctx, Math.min(maxMs, Math.round(medianMs * Math.exp(sigma * normal))));
    });
  },
});
