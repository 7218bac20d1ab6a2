/** The worst first. Where the evidence is weak, or an SDK does it by default, one of these is advice too. */
const BUG_KINDS = [
  "duplicate-write",
  "changed-retry",
  "lost-write",
  "wrong-result",
  "broken-check",
  "crash",
  "broken-page",
  "hang",
  "no-recovery",
  "no-timeout",
  "no-backoff",
  "ignored-retry-after",
  "too-many-attempts",
  "retried-permanent-error",
  "no-jitter",
] as const;

export const ADVICE_KINDS = [
  "partial-write",
  "false-failure",
  "stale-token",
  "long-timeout",
  "uneven-retry",
  "not-retried",
] as const;

export const KINDS = [...BUG_KINDS, ...ADVICE_KINDS] as const;

export type Kind = typeof KINDS[number];

/** What each kind means for the app's user. */
export const EFFECTS: Record<Kind, string> = {
  "duplicate-write": "What a user did once is done twice, such as an order or a charge.",
  "changed-retry": "The retry is another request, so data is stored empty or cut short, or the call is refused.",
  "lost-write": "A user is told that all went well, and their data is gone.",
  "wrong-result": "A user gets a wrong answer that looks like a right one.",
  "broken-check": "The data is left in a state that your own check forbids.",
  "crash": "A user gets a crash, or an error that hides the real cause.",
  "broken-page": "A user is left with a page that does not work, and no word of why.",
  "hang": "A user waits for an answer that never comes.",
  "no-recovery": "After one passing failure, users go on failing until the app is restarted.",
  "no-timeout": "A user waits for as long as the API stays silent.",
  "no-backoff": "The retries are spent at once, and add load to an API that is already failing.",
  "ignored-retry-after": "The retry comes while the API still refuses it, and can get the app blocked for longer.",
  "too-many-attempts": "A user waits through retry after retry, and a failing API gets many times its load.",
  "retried-permanent-error": "A user waits for retries that cannot succeed.",
  "no-jitter": "All clients come back at the same moment, and can bring the API down again.",
  "partial-write": "A user is left with half of what they asked for.",
  "false-failure": "A user is told of a failure although the work was done, and may do it again.",
  "stale-token": "Once a token is revoked, users fail until it would have expired.",
  "long-timeout": "A user waits a long time to learn of a failure.",
  "uneven-retry": "A user sees a passing failure of a kind that the app otherwise hides.",
  "not-retried": "A user sees a passing failure that a retry would have hidden.",
};
