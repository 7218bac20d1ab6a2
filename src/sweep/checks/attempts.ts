import { tooManyAttempts } from "../../engine/verdict/checks/too_many_attempts.ts";
import { type Check, recordsAfter, sentence } from "./check.ts";
import { MAX_ATTEMPTS } from "./progress.ts";
import { unlessSdks } from "./sdk.ts";

/** Ten attempts or more for one call. Where the config has a limit of its own, the verdict holds the client to that. */
export const attempts: Check = ({ trial, hits, run, baseline, endpoints, rules }) =>
  hits.flatMap((hit) => {
    const { record, call: { endpoint } } = hit;
    if (run.timedOut || rules.expect.maxAttempts !== undefined || rules.ignores("too-many-attempts", record)) return [];
    // A retry with a new nonce looks like a new call, so an endpoint that the test calls only once is counted whole.
    const isOnlyCall = baseline.usualFor(record).requests === 1;
    const retries = recordsAfter(hit, run)
      .filter((one) => isOnlyCall ? endpoints.of(one) === endpoint : one.callId === record.callId);
    const count = Math.floor((retries.length + 1) / baseline.repeatsOf(record, run));
    if (count < MAX_ATTEMPTS) return [];
    return unlessSdks({
      kind: "too-many-attempts",
      level: "bug",
      outcome: "finding",
      record,
      cause: "site",
      proof: "traffic",
      headline: sentence(trial, `is attempted ${count} times`, endpoint.id),
      details: [],
      fix: tooManyAttempts.fix,
    }, retries);
  });
