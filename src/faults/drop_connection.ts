import * as z from "zod";
import { Cut } from "../http/failures.ts";
import { probability } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { drawing, ownSeed } from "./support/own_seed.ts";
import { inPhase, phase, phaseWords } from "./support/phase.ts";
import { formatShare } from "../base/words.ts";

export const dropConnection = fault({
  name: "dropConnection",
  description: "Closes or resets the connection with no byte of a response sent.",
  options: z.object({
    prob: probability().default(1).describe("The share of connections that are dropped"),
    mode: z.enum(["close", "reset"]).default("close").describe("Close with a FIN, or reset with an RST"),
    seed: ownSeed,
    phase,
  }),
  example: { prob: "10%", mode: "reset" },
  sparesPreflights: true,
  explain: ({ prob, mode, phase }) =>
    `${mode}s ${prob === 1 ? "the connection" : `${formatShare(prob)} of connections`}${phaseWords(phase)}`,
  endsChain: ({ prob, phase }) => prob === 1 && phase === "request",
  needsSocket: () => true,
  create({ prob, mode, seed, phase }) {
    const draw = drawing(seed);
    return inPhase(phase, (ctx) => {
      if (draw(ctx) >= prob) return;
      ctx.fire(mode === "reset" ? "reset the connection" : "closed the connection");
      throw new Cut(mode);
    });
  },
});
