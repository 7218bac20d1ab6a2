import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const MAX_WAIT_MS = 3000;

/** A container may have no process that reaps orphans, and then no wait helps. */
let isWorthWaiting = true;

/**
 * Playwright kills its web server together with that one's parent. Until the system reaps it, a lock file with its id, such
 * as Vite keeps, would stop the next run's server.
 */
export async function untilReaped(pids: Iterable<number>): Promise<void> {
  const endsAt = performance.now() + MAX_WAIT_MS;
  while (isWorthWaiting && [...pids].some(isZombie)) {
    if (performance.now() > endsAt) isWorthWaiting = false;
    await sleep(25);
  }
}

function isZombie(pid: number): boolean {
  try {
    return /\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "latin1"));
  } catch {
    // It is gone, or this is not Linux.
    return false;
  }
}
