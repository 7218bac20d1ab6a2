import type { Check } from "./check.ts";
import { duplicateWrite } from "./duplicate_write.ts";
import { ignoredRetryAfter } from "./ignored_retry_after.ts";
import { noBackoff } from "./no_backoff.ts";
import { noJitter } from "./no_jitter.ts";
import { noTimeout } from "./no_timeout.ts";
import { retriedPermanentError } from "./retried_permanent_error.ts";
import { tooManyAttempts } from "./too_many_attempts.ts";

/** The gravest first. */
export const CHECKS: readonly Check[] = [
  duplicateWrite,
  ignoredRetryAfter,
  retriedPermanentError,
  noBackoff,
  tooManyAttempts,
  noTimeout,
  noJitter,
];
