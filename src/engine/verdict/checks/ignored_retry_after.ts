import { PUSHBACK } from "../../../net/http/grpc.ts";
import type { Attempt } from "../attempt.ts";
import { runsOf } from "../callers.ts";
import type { Check } from "./check.ts";

const GRACE_MS = 50;

export const ignoredRetryAfter: Check = {
  kind: "ignored-retry-after",
  fix:
    "Read Retry-After, which may be seconds or a date, or gRPC's pushback, and wait at least that long before the next attempt.",
  blames: (next, caller) => isEarly(next, caller.at(-1)!),
  find: ({ callers, isInCrowd }) =>
    callers.flatMap((caller) => runsOf(caller, isEarly)).filter((run) => run.length > 1).map((attempts) => {
      const [first, second] = attempts;
      const [waited, asked] = [second.start - first.end, first.retryAfterMs!].map(Math.round);
      const header = first.grpcStatus === null ? "Retry-After" : PUSHBACK;
      const what = `was retried after ${waited} ms, though ${header} asked for ${
        asked === Infinity ? "no retry" : `${asked} ms`
      }`;
      return { attempts, what, isDoubtful: isInCrowd(attempts) };
    }),
};

function isEarly(next: Attempt, last: Attempt): boolean {
  return last.retryAfterMs !== undefined &&
    next.start < Math.min(last.end + last.retryAfterMs - GRACE_MS, last.deadline);
}
