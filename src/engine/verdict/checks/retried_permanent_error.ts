import type { Expectations } from "../../../rules/config/verdict_schema.ts";
import { grpcStatusName } from "../../../base/shared/grpc_status.ts";
import type { Attempt } from "../attempt.ts";
import { runsOf } from "../callers.ts";
import type { Check } from "./check.ts";

export const retriedPermanentError: Check = {
  kind: "retried-permanent-error",
  fix: "Retry only on a status that may pass, such as 429 or 503, and report the others at once.",
  blames: (next, caller, expect) => isInVain(next, caller.at(-1)!, expect),
  find: ({ callers, isInCrowd, expect }) =>
    callers.flatMap((caller) => runsOf(caller, (next, last) => isInVain(next, last, expect)))
      .filter((run) => run.length > 1)
      .map((attempts) => ({
        attempts,
        what: `was sent again after ${statusWords(attempts[0])}, which noRetryOn lists`,
        isDoubtful: isInCrowd(attempts),
      })),
};

function statusWords({ status, grpcStatus }: Attempt): string {
  return grpcStatus ? `${grpcStatusName(grpcStatus)}, gRPC's ${status}` : `a ${status}`;
}

function isInVain(next: Attempt, last: Attempt, { noRetryOn }: Expectations): boolean {
  return noRetryOn !== undefined && noRetryOn.includes(last.status!) && next.start <= last.deadline;
}
