import * as z from "zod";
import { Cut } from "../../net/http/failures.ts";
import { HTTP2 } from "../../net/http/message.ts";
import { probability } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { drawsFor, ownSeed } from "./support/own_seed.ts";
import { inPhase, phase, phaseWords } from "./support/phase.ts";
import { formatShare } from "../../base/words.ts";

export const dropConnection = fault({
  name: "dropConnection",
  description: "Closes or resets the connection with no byte of a response sent. On HTTP/2, it resets the stream.",
  options: z.object({
    prob: probability().default(1).describe("The share of connections that are dropped"),
    mode: z.enum(["close", "reset"]).default("close").describe("Close with a FIN, or reset with an RST"),
    scope: z.enum(["stream", "connection"]).default("stream")
      .describe("On HTTP/2: reset this request's stream alone, or drop the connection with all its streams"),
    seed: ownSeed,
    phase,
  }),
  example: { prob: "10%", mode: "reset" },
  sparesPreflights: true,
  onTcp: { without: ["scope"] },
  explain: ({ prob, mode, phase }) =>
    `${mode}s ${prob === 1 ? "the connection" : `${formatShare(prob)} of connections`}${phaseWords(phase)}`,
  endsChain: ({ prob, phase }) => prob === 1 && phase === "request",
  needsSocket: () => true,
  create({ prob, mode, scope, seed, phase }) {
    const draw = drawsFor(seed);
    return inPhase(phase, (ctx) => {
      if (draw(ctx) >= prob) return;
      if (ctx.protocol === HTTP2 && scope === "stream") ctx.fire("reset the stream");
      else ctx.fire(mode === "reset" ? "reset the connection" : "closed the connection");
      throw new Cut(mode, undefined, scope);
    });
  },
});
