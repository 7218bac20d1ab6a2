import * as z from "zod";
import { time } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { inPhase, phase, phaseWords } from "./support/phase.ts";
import { wait } from "./support/wait.ts";
import { formatTime } from "../../base/words.ts";

export const latency = fault({
  name: "latency",
  description: "Waits a fixed time.",
  options: z.object({ ms: time().describe("How long to wait"), phase }).meta({ "x-shorthand": "ms" }),
  example: { ms: "200ms" },
  onTcp: {},
  explain: ({ ms, phase }) => `waits ${formatTime(ms)}${phaseWords(phase)}`,
  create: ({ ms, phase }) => inPhase(phase, (ctx) => wait(ctx, ms)),
});
