import * as z from "zod";
import { echoOption, refuseIdleEcho, withEcho } from "./support/echo.ts";
import { fault } from "./fault.ts";
import { failureOptions, USUAL_BODY } from "./support/failure.ts";
import { inPhase, phaseWords } from "./support/phase.ts";
import { failureWithTimes, retryTimeOptions } from "./support/retry_times.ts";

export const fail = fault({
  name: "fail",
  description: "Answers with a failure. The rule's `when` says which requests get it.",
  options: z.object({ ...failureOptions(503, USUAL_BODY), echo: echoOption, ...retryTimeOptions })
    .superRefine(refuseIdleEcho),
  example: { status: 503, headers: { "retry-after": "2" }, body: { error: "unavailable" } },
  sparesPreflights: true,
  explain: ({ status, phase }) => `answers ${status}${phaseWords(phase)}`,
  endsChain: ({ phase, echo }) => phase === "request" && !echo,
  create(options) {
    const { phase, body, echo } = options;
    const act = failureWithTimes(options);
    return inPhase(phase, echo ? withEcho(act, body, echo) : act);
  },
});
