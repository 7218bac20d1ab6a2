import type { Check, Kind } from "./check.ts";
import { hang } from "./hang.ts";
import { lostWrite } from "./lost_write.ts";
import { retry } from "./retry.ts";
import { verdict } from "./verdict.ts";

/** The first that finds something speaks for the trial, since the later ones would only see its effects. */
export const CHECKS: readonly Check[] = [hang, verdict, retry, lostWrite];

/** The worst first. */
export const KINDS = [
  "duplicate-write",
  "lost-write",
  "hang",
  "no-timeout",
  "no-backoff",
  "ignored-retry-after",
  "too-many-attempts",
  "retried-permanent-error",
  "no-jitter",
  "failed-retry",
  "long-timeout",
  "not-retried",
] as const satisfies readonly Kind[];
