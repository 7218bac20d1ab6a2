import * as z from "zod";
import { refuse, time } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { drawsFor, ownSeed } from "./support/own_seed.ts";
import { inPhase, phase, phaseWords } from "./support/phase.ts";
import { wait } from "./support/wait.ts";
import { formatTime } from "../../base/words.ts";

export const latencyRange = fault({
  name: "latencyRange",
  description: "Waits a uniformly drawn whole number of milliseconds, both ends included.",
  options: z.object({
    minMs: time().describe("The shortest wait"),
    maxMs: time().describe("The longest wait"),
    seed: ownSeed,
    phase,
  }).superRefine(({ minMs, maxMs }, ctx) => {
    if (minMs > maxMs) refuse(ctx, "minMs", `expected at most maxMs, which is ${maxMs}`);
  }),
  example: { minMs: 50, maxMs: 300 },
  onTcp: {},
  explain: ({ minMs, maxMs, phase }) => `waits ${formatTime(minMs)} to ${formatTime(maxMs)}${phaseWords(phase)}`,
  create({ minMs, maxMs, seed, phase }) {
    const draw = drawsFor(seed);
    return inPhase(phase, (ctx) => wait(ctx, Math.min(maxMs, minMs + Math.floor(draw(ctx) * (maxMs - minMs + 1)))));
  },
});
