import { setTimeout as sleep } from "node:timers/promises";

/** Starts `count` calls at a steady rate, whether or not the earlier ones have ended, so that a stall hides nothing. */
export async function paced<T>(count: number, perSecond: number, call: (index: number) => Promise<T>): Promise<T[]> {
  const calls: Promise<T>[] = [];
  const start = performance.now();
  for (let index = 0; index < count; index++) {
    const earlyMs = start + index * 1000 / perSecond - performance.now();
    if (earlyMs > 0) await sleep(earlyMs);
    calls.push(call(index));
    // A failure is reported below, once all have started.
    calls[index].catch(() => {});
  }
  return Promise.all(calls);
}
