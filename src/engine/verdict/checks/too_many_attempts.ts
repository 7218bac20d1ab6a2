import { retries, runsOf } from "../callers.ts";
import type { Check } from "./check.ts";

export const tooManyAttempts: Check = {
  kind: "too-many-attempts",
  fix:
    "Limit the attempts, and retry in one layer only, since the retries of an SDK and of the code around it multiply.",
  blames(next, caller, { maxAttempts = Infinity }) {
    return caller.length >= maxAttempts && runsOf([...caller.slice(-maxAttempts), next], retries).length === 1;
  },
  find: ({ callers, expect: { maxAttempts } }) =>
    maxAttempts === undefined ? [] : callers.flatMap((caller) => runsOf(caller, retries))
      .filter((run) => run.length > maxAttempts)
      .map((attempts) => ({
        attempts,
        what: `was attempted ${attempts.length} times, and maxAttempts is ${maxAttempts}`,
      })),
};
