import { growingCache } from "../../base/cache.ts";
import { hash } from "../../base/hash.ts";
import { hashAddress } from "../../rules/calls/identity.ts";
import type { InLane } from "../store/recorder.ts";

/** A failure this soon after another of the same call is part of the same burst, or of the same hasty run. */
const BURST_MS = 50;

/**
 * Lets calls that were sent together all arrive before a fault fails the first. A failure can be injected faster than a
 * client writes its next request, which would then look like a retry, and the verdict would blame a client that did
 * nothing wrong. Held for a moment, they overlap, which shows them to be parallel and tells how many they are.
 */
export class FailureHold {
  /** When each call's last failure was let go, or is to be. */
  readonly #released = growingCache<number, number>(1000);

  /** How much longer to hold a failure of this request. A call's first is held until `until`, by `performance.now()`. */
  holdMs({ snapshot, request }: InLane, until: number): number {
    const call = hashAddress(request, hash(snapshot.info.id));
    const now = performance.now();
    const last = this.#released.get(call) ?? -Infinity;
    const release = Math.max(now, now - last > BURST_MS ? until : last);
    this.#released.set(call, release);
    return release - now;
  }
}
