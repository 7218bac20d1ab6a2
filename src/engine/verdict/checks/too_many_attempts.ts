import type { Attempt } from "../attempt.ts";
import { retries, runsOf } from "../callers.ts";
import type { Check, Offence } from "./check.ts";

export const tooManyAttempts: Check = {
  kind: "too-many-attempts",
  fix:
    "Limit the attempts, and retry in one layer only, since the retries of an SDK and of the code around it multiply.",
  blames(next, caller, { maxAttempts = Infinity }) {
    return caller.length >= maxAttempts && runsOf([...caller.slice(-maxAttempts), next], retries).length === 1;
  },
  find({ attempts, callers, overlap, hasCompany, expect: { maxAttempts } }) {
    if (maxAttempts === undefined) return [];
    const offenceOf = (run: Attempt[]): Offence => ({
      attempts: run,
      what: `was attempted ${run.length} times, and maxAttempts is ${maxAttempts}`,
      isDoubtful: hasCompany(run),
    });
    const alone = callers.flatMap((caller) => runsOf(caller, retries)).filter((run) => run.length > maxAttempts);
    // More than the callers that were seen at once could have made, however they are shared out.
    const together = runsOf(attempts.filter(({ keys }) => keys.length === 0), retries)
      .filter((run) => run.length > overlap * maxAttempts && hasCompany(run));
    return [...alone, ...together].map(offenceOf);
  },
};
