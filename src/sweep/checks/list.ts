import { attempts } from "./attempts.ts";
import { backoff } from "./backoff.ts";
import { brokenCheck } from "./broken_check.ts";
import { brokenPage } from "./broken_page.ts";
import { changedRetry } from "./changed_retry.ts";
import type { Check } from "./check.ts";
import { crash } from "./crash.ts";
import { duplicateWrite } from "./duplicate_write.ts";
import { falseFailure } from "./false_failure.ts";
import { hang } from "./hang.ts";
import { longTimeout } from "./long_timeout.ts";
import { lostWrite } from "./lost_write.ts";
import { asPagesCanRead, inRealTime, unlessInBrowser, unlessPageCalls, unlessPageTells } from "./pages.ts";
import { partialWrite } from "./partial_write.ts";
import { retry } from "./retry.ts";
import { staleToken } from "./stale_token.ts";
import { verdict } from "./verdict.ts";
import { wrongResult } from "./wrong_result.ts";

/** In each list, the first check that finds something speaks, since the later ones would only see its effects. */
export const CHECKS: readonly (readonly Check[])[] = [
  [inRealTime(duplicateWrite)],
  [changedRetry],
  [asPagesCanRead(verdict), backoff, attempts],
  [
    longTimeout,
    hang,
    unlessPageCalls(crash),
    brokenCheck,
    brokenPage,
    unlessInBrowser(wrongResult),
    unlessPageTells(lostWrite),
    ...[staleToken, partialWrite, falseFailure, retry].map(unlessPageCalls),
  ],
];
