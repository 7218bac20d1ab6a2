// With the fault over, the same test fails or hangs in the same process.
import { statusMeant } from "../../base/shared/grpc_status.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import type { TestRun } from "../observation.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import type { Aimed, Trial } from "../plan/trial.ts";
import { linesOf } from "../runners/output.ts";
import { sentence, type Sign } from "./check.ts";
import { isExchange } from "../exchanges.ts";
import { sitesOf } from "../plan/callers.ts";

/** A client that stays away on purpose says so. */
const ON_PURPOSE = /circuit|breaker|back(ing)?.?off|cool.?down|rate.?limit|too many requests|offline/i;
const DRAINED =
  /pool|semaphore|acquire|exhaust|too many (open|conn)|no (free|available|idle)|limit (of|reached)|exceeded when trying to connect/i;

/** `rounds` are one test's runs in one process. The first meets the fault, and the second does not. Nor does the last. */
export function noRecovery(trial: Trial<Aimed>, rounds: readonly TestRun[], endpoints: Endpoints): Sign | undefined {
  const [first, second] = rounds;
  const record = first.records.find(isFaulted);
  if (!record || first.result !== "failed") return undefined;
  const isStuck = ({ result, timedOut }: TestRun): boolean => result === "unfinished" && timedOut;
  // The upstream may have kept something of the failed run. The app is to blame only if it did not even ask again.
  const keepsAway = (round: TestRun): boolean =>
    (!round.records.some((one) => endpoints.of(one) === endpoints.of(record) || isRefused(one)) ||
      isExchange(record) && stopsShort(round)) && !ON_PURPOSE.test(textOf(round));
  // All of a TCP service is one endpoint, so a test may ask it for something else before it comes to the lock or the pool.
  const stopsShort = (round: TestRun): boolean =>
    !round.records.some(isFaulted) && (isStuck(round) ? hasFallenSilent(round) : DRAINED.test(textOf(round)));
  const isOwnState = (round: TestRun): boolean =>
    !round.error?.isAssertion || round.records.length === 0 || textOf(round) === textOf(first);
  const bad = second.result === "passed"
    ? rounds.slice(2).find((round) =>
      isStuck(round) || round.result === "failed" && DRAINED.test(textOf(round)) && !DRAINED.test(textOf(first))
    )
    : (isStuck(second) || second.result === "failed" && isOwnState(second)) && second;
  if (!bad || !keepsAway(bad)) return undefined;
  const isDead = isExchange(record) && !isStuck(bad) && !DRAINED.test(textOf(bad));
  // A connection that the tests use themselves, or hand to the app, is theirs to open again.
  if (isDead && bad.error?.testSite && bad.error.sites.length === 0 && !bad.error.isAssertion) return undefined;
  const mayBeTests = isDead && record.session?.isFixtures;
  const how = isStuck(bad) ? "did not end" : `failed (${linesOf(textOf(bad))[0] ?? "with no error"})`;
  const failures = rounds.indexOf(bad) - 1;
  return {
    kind: "no-recovery",
    level: mayBeTests ? "advice" : "bug",
    outcome: isStuck(bad) ? "hung" : "failed",
    record,
    // Every query may go through one helper, and what is leaked was taken further out.
    cause: isExchange(record) && sitesOf(record).length > 0 ? { site: sitesOf(record).at(-1)! } : "site",
    proof: "error",
    headline: sentence(trial, "is never asked again", trial.faults[0].call.endpoint.id),
    details: [
      `${
        bad === second ? "With the fault over" : `After ${failures} such failures`
      }, the test ran again in the same process. ` +
      `It ${how}, without making this call.`,
      ...mayBeTests ? ["The connection was opened before the test, so it may be a fixture's and not the app's."] : [],
    ],
    fix: isDead
      ? "Connect again when a connection has broken, as a pool does, and do not keep a failure."
      : bad === second && !isStuck(bad) && !isExchange(record)
      ? "Do not keep a failure: cache only results, and forget a promise that was rejected."
      : "Give back the lock, the connection or the slot on every path, as in a finally block.",
    onReplay: isStuck(bad) ? "It has no time limit, so end it with Ctrl-C." : undefined,
  };
}

function textOf({ error }: TestRun): string {
  return error ? `${error.type}: ${error.message}` : "";
}

function hasFallenSilent({ records, startedAt, durationMs }: TestRun): boolean {
  const quietMs = startedAt + durationMs - (records.at(-1)?.start ?? 0);
  return quietMs > (startedAt + durationMs - (records[0]?.start ?? 0)) * 0.75;
}

/** A 401 or a 403 does not count, since the token is the app's own state. */
function isRefused(record: TrafficRecord): boolean {
  const status = isExchange(record) ? 0 : statusMeant(record) ?? 500;
  return status >= 400 && status !== 401 && status !== 403;
}
