import type { Failures } from "../../rules/calls/failures.ts";
import { answering, type Form, type SweepFault } from "./fault.ts";
import { grpcStatus } from "./grpc_status.ts";

/** At first it asks for more than most clients pause by themselves, and at most for less than a trial's time. */
const SECONDS = { first: 2, most: 10 };

/** A client that obeys comes back this soon after it may. A later one may just have paused as it always does. */
const PROMPT_MS = 600;

export const rateLimit: SweepFault = {
  name: "rate-limit",
  heading: "limit",
  description: "a refusal to serve so fast, such as a 429",
  course: "passes",
  wait: "pauses",
  form({ failures, isGrpc }) {
    if (isGrpc) return pushback(SECONDS.first);
    const { throttle, asksForPause } = failures;
    if (asksForPause.length > 0) return throttle && inSeconds(failures, SECONDS.first);
    return answering(throttle?.(0), "it is throttled");
  },
};

function inSeconds(failures: Failures, seconds: number): Form {
  return {
    ...answering(failures.throttle!(seconds))!,
    retryFix: "Wait for as long as Retry-After says, and then retry the call.",
    // Asking for long costs nothing where it is ignored, and outlasts a pause that is random.
    again: () => inSeconds(failures, SECONDS.most),
    next(pauseMs) {
      const longer = Math.min(SECONDS.most, Math.ceil(2 * pauseMs / 1000) + 1);
      if (pauseMs > 1000 * seconds + PROMPT_MS && longer > seconds) return inSeconds(failures, longer);
      return failures.asksForPause.includes("date") ? asDate(failures, seconds) : undefined;
    },
  };
}

function asDate(failures: Failures, seconds: number): Form {
  const { status, headers, body } = failures.throttle!(seconds);
  const others = Object.entries(headers ?? {}).filter(([name]) => !/^retry-after/i.test(name));
  return {
    words: `it gets a ${status} whose Retry-After is a date`,
    rule: { fail: { status, headers: Object.fromEntries(others), body, retryDateMs: 1000 * seconds } },
    retryFix: "Read Retry-After as a date too, and then retry the call.",
    crashFix: "Read Retry-After as a date too: it is not always a number of seconds.",
    again: () => asDate(failures, SECONDS.most),
  };
}

function pushback(seconds: number): Form {
  return {
    ...grpcStatus("RESOURCE_EXHAUSTED", { retryPushbackMs: 1000 * seconds }),
    retryFix: "Add RESOURCE_EXHAUSTED to the retry policy's retryableStatusCodes; the policy then obeys the pushback.",
    again: () => pushback(SECONDS.most),
  };
}
