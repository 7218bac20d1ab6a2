import { growingCache } from "../../base/cache.ts";
import { hash } from "../../base/hash.ts";
import { hashAddress } from "../../rules/calls/identity.ts";
import type { InLane } from "../store/recorder.ts";

/** A failure this soon after another of the same call is part of the same burst, or of the same hasty run. */
const BURST_MS = 50;

/**
 * Many users, who each pause, can fail as close together as one that never does. But a loop stops while its failure is held,
 * and users keep coming. So these places in a hasty run are held too, each just before the verdict would blame the run, and
 * for longer than the pause that it calls hasty.
 */
const HELD_AGAIN = [4, 64];
const AGAIN_TIMES_LONGER = 3;

/**
 * Lets calls that were sent together all arrive before a fault fails the first. A failure can be injected faster than a
 * client writes its next request, which would then look like a retry, and the verdict would blame a client that did
 * nothing wrong. Held for a moment, they overlap, which shows them to be parallel and tells how many they are.
 */
export class FailureHold {
  /** When each call's last failure was let go, or is to be, and how many times in a row one has been. */
  readonly #runs = growingCache<number, { release: number; length: number }>(1000);

  /** How much longer to hold a failure of this request, which `arrived` by `performance.now()`. */
  holdMs({ snapshot, request }: InLane, arrived: number, gatherMs: number): number {
    const call = hashAddress(request, hash(snapshot.info.id));
    const now = performance.now();
    let run = this.#runs.get(call);
    if (!run || now - run.release > BURST_MS) {
      this.#runs.set(call, run = { release: Math.max(now, arrived + gatherMs), length: 1 });
    } else if (now >= run.release) {
      run.release = HELD_AGAIN.includes(++run.length) ? Math.max(now, arrived + AGAIN_TIMES_LONGER * gatherMs) : now;
    }
    return run.release - now;
  }
}
