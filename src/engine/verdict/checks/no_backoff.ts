import type { Attempt } from "../attempt.ts";
import { runsOf } from "../callers.ts";
import type { Check, Evidence, Offence } from "./check.ts";

export const HASTY_MS = 50;
export const HASTY_RUN = 5;

/**
 * Several callers in a hot loop look just like a burst of calls that is queued over as many connections. Only their
 * number tells: it takes this many failures for each caller, and so at least twice this many.
 */
const STORM_RUN = 40;

export const noBackoff: Check = {
  kind: "no-backoff",
  fix: "Pause before each retry, for longer each time, and stop after a few attempts.",
  blames: (next, caller) => isHasty(next, caller.at(-1)!),
  find(evidence) {
    const storms = stormsOf(evidence);
    const inStorm = new Set(storms.flatMap(({ attempts }) => attempts));
    const alone = evidence.callers.flatMap((caller) =>
      runsOf(caller, (next, last) => next.failed && isHasty(next, last))
    )
      .filter((run) => run.length >= HASTY_RUN && !inStorm.has(run[0]))
      .map((attempts) => ({
        attempts,
        what: `failed ${attempts.length} times in a row, with under ${HASTY_MS} ms between`,
      }));
    return [...storms, ...alone].map((one) => ({ ...one, isDoubtful: evidence.isInCrowd(one.attempts) }));
  },
};

function isHasty(next: Attempt, last: Attempt): boolean {
  return last.failed && next.start - last.end < HASTY_MS;
}

function stormsOf({ attempts, overlap }: Evidence): Offence[] {
  return runsOf(attempts, (next, last) => next.failed && isHasty(next, last)).flatMap((run, i) => {
    const forgotten = i === 0 ? run[0].streak : 0;
    run.forEach((attempt, place) => attempt.streak = forgotten + place);
    const failures = forgotten + run.length;
    if (failures < 2 * STORM_RUN) return [];
    const callers = Math.max(overlap, reusedConnections(run));
    const busyMs = run.reduce((sum, { start, end }) => sum + end - start, 0);
    const pauseMs = ((run.at(-1)!.end - run[0].start) * callers - busyMs) / run.length;
    if (failures < callers * STORM_RUN || pauseMs >= HASTY_MS) return [];
    const who = callers > 1 ? `, from about ${callers} callers at once` : "";
    return { attempts: run, what: `failed ${failures} times in a row${who}, with under ${HASTY_MS} ms between` };
  });
}

/** Injected failures are too quick to overlap, so a pool's size shows only in its connections. */
function reusedConnections(attempts: readonly Attempt[]): number {
  const [seen, reused] = [new Set<number>(), new Set<number>()];
  for (const { connection } of attempts) (seen.has(connection) ? reused : seen).add(connection);
  return reused.size;
}
