/** The worst first. Where the evidence is weak, or an SDK does it by default, one of these is advice too. */
export const BUG_KINDS = [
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
