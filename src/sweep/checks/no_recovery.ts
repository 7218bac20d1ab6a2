// With the fault over, the same test fails or hangs in the same process.
import { statusMeant } from "../../base/shared/grpc_status.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import type { TestRun } from "../observation.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import type { Aimed, Trial } from "../plan/trial.ts";
import { linesOf } from "../runners/output.ts";
import { sentence, type Sign } from "./check.ts";

/** A client that stays away on purpose says so. */
const ON_PURPOSE = /circuit|breaker|back(ing)?.?off|cool.?down|rate.?limit|too many requests/i;
const DRAINED = /pool|semaphore|acquire|exhaust|too many (open|conn)|no (free|available|idle)|limit (of|reached)/i;

/** `rounds` are one test's runs in one process. The first meets the fault, and the second does not. Nor does the last. */
export function noRecovery(trial: Trial<Aimed>, rounds: readonly TestRun[], endpoints: Endpoints): Sign | undefined {
  const [first, second] = rounds;
  const record = first.records.find(isFaulted);
  if (!record || first.result !== "failed") return undefined;
  const isStuck = ({ result, timedOut }: TestRun): boolean => result === "unfinished" && timedOut;
  // The upstream may have kept something of the failed run. The app is to blame only if it did not even ask again.
  const keepsAway = (round: TestRun): boolean =>
    !round.records.some((one) => endpoints.of(one) === endpoints.of(record) || isRefused(one)) &&
    !ON_PURPOSE.test(textOf(round));
  const isOwnState = (round: TestRun): boolean =>
    !round.error?.isAssertion || round.records.length === 0 || textOf(round) === textOf(first);
  const bad = second.result === "passed"
    ? rounds.slice(2).find((round) =>
      isStuck(round) || round.result === "failed" && DRAINED.test(textOf(round)) && !DRAINED.test(textOf(first))
    )
    : (isStuck(second) || second.result === "failed" && isOwnState(second)) && second;
  if (!bad || !keepsAway(bad)) return undefined;
  const how = isStuck(bad) ? "did not end" : `failed (${linesOf(textOf(bad))[0] ?? "with no error"})`;
  const failures = rounds.indexOf(bad) - 1;
  return {
    kind: "no-recovery",
    level: "bug",
    outcome: isStuck(bad) ? "hung" : "failed",
    record,
    cause: "site",
    proof: "error",
    headline: sentence(trial, "is never asked again", trial.faults[0].call.endpoint.id),
    details: [
      `${
        bad === second ? "With the fault over" : `After ${failures} such failures`
      }, the test ran again in the same process. ` +
      `It ${how}, without making this call.`,
    ],
    fix: bad === second && !isStuck(bad)
      ? "Do not keep a failure: cache only results, and forget a promise that was rejected."
      : "Give back the lock, the connection or the slot on every path, as in a finally block.",
    onReplay: isStuck(bad) ? "It has no time limit, so end it with Ctrl-C." : undefined,
  };
}

function textOf({ error }: TestRun): string {
  return error ? `${error.type}: ${error.message}` : "";
}

/** But for a token, which is the app's own state. */
function isRefused(record: TrafficRecord): boolean {
  const status = statusMeant(record) ?? 500;
  return status >= 400 && status !== 401 && status !== 403;
}
