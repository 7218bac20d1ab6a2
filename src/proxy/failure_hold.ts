import { growingCache } from "../base/cache.ts";
import { hash } from "../base/hash.ts";
import { hashAddress } from "../calls/identity.ts";
import type { Observed } from "../journal/observer.ts";

/** How long after its arrival a call's first injected failure is sent, at the earliest. */
const GATHER_MS = 25;

/** A failure this soon after another of the same call is part of the same burst, or of the same hasty run. */
const BURST_MS = 50;

/**
 * Lets calls that were sent together all arrive before a fault fails the first. A failure can be injected faster than a
 * client writes its next request, which would then look like a retry, and the verdict would blame a client that did
 * nothing wrong. Held for a moment, the first overlaps the others, which shows them to be parallel.
 */
export class FailureHold {
  readonly #lastFailure = growingCache<number, number>(1000);

  /** How much longer to hold a failure of this request, which `arrived` by `performance.now()`. */
  holdMs({ lane, request }: Observed, arrived: number): number {
    const call = hashAddress(request, hash(lane));
    const now = performance.now();
    const isFirst = now - (this.#lastFailure.get(call) ?? -Infinity) > BURST_MS;
    const ms = isFirst ? Math.max(0, arrived + GATHER_MS - now) : 0;
    this.#lastFailure.set(call, now + ms);
    return ms;
  }
}
