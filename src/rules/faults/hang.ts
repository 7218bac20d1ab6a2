import * as z from "zod";
import { discard } from "../../net/http/body.ts";
import { Cut } from "../../net/http/failures.ts";
import { time } from "../schema/values.ts";
import { fault } from "./fault.ts";
import { inPhase, phase, phaseWords } from "./support/phase.ts";
import { formatTime } from "../../base/words.ts";

export const hang = fault({
  name: "hang",
  description: "Sends nothing, then closes the connection.",
  options: z.object({
    ms: time().optional().describe("How long to stay silent. By default, until the client leaves"),
    phase,
  }).meta({ "x-shorthand": "ms" }),
  example: { ms: "2s" },
  sparesPreflights: true,
  onTcp: {},
  explain: ({ ms, phase }) =>
    `sends nothing ${ms === undefined ? "until the client leaves" : `for ${formatTime(ms)}`}${phaseWords(phase)}`,
  endsChain: ({ phase }) => phase === "request",
  needsSocket: ({ ms }) => ms !== undefined,
  create: ({ ms = Infinity, phase }) =>
    inPhase(phase, async (ctx) => {
      ctx.fire(ms === Infinity ? "sent nothing" : `sent nothing for ${formatTime(ms)}`);
      // A client's leaving shows only after all that it sent has been read.
      if (phase === "request" && !ctx.request.headers.has("expect")) discard(ctx.request.body).catch(() => {});
      await ctx.sleep(ms);
      throw new Cut();
    }),
});
