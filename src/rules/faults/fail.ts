import * as z from "zod";
import { echoOption, refuseIdleEcho, withEcho } from "./support/echo.ts";
import { fault } from "./fault.ts";
import { failure, failureOptions, USUAL_BODY } from "./support/failure.ts";
import { inPhase, phaseWords } from "./support/phase.ts";
import { failureWithDate, retryDateOption } from "./support/retry_date.ts";

export const fail = fault({
  name: "fail",
  description: "Answers with a failure. The rule's `when` says which requests get it.",
  options: z.object({ ...failureOptions(503, USUAL_BODY), echo: echoOption, retryDateMs: retryDateOption }).superRefine(
    refuseIdleEcho,
  ),
  example: { status: 503, headers: { "retry-after": "2" }, body: { error: "unavailable" } },
  sparesPreflights: true,
  explain: ({ status, phase }) => `answers ${status}${phaseWords(phase)}`,
  endsChain: ({ phase, echo }) => phase === "request" && !echo,
  create(options) {
    const { phase, body, echo, retryDateMs } = options;
    const act = retryDateMs === undefined ? failure(options, USUAL_BODY) : failureWithDate(options, retryDateMs);
    return inPhase(phase, echo ? withEcho(act, body, echo) : act);
  },
});
