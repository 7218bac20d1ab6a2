import { clearImmediate, setImmediate } from "node:timers";

/** Runtimes fire a timer about this late, give or take as much again. */
const LATE_MS = 1;
const LONGEST_MS = 2 ** 31 - 1;

/** Calls `wake` once `ms` have passed: never early, and closer than a plain timer. Gives a function that cancels. */
export function after(ms: number, wake: () => void): () => void {
  const due = performance.now() + ms;
  let turn: ReturnType<typeof setImmediate> | undefined;
  const check = (): void => {
    const left = due - performance.now();
    if (left <= 0) wake();
    else if (left > 2 * LATE_MS) timer = setTimeout(check, Math.min(left - LATE_MS, LONGEST_MS));
    else turn = setImmediate(check);
  };
  let timer = setTimeout(check, Math.min(Math.max(0, ms - LATE_MS), LONGEST_MS));
  return () => {
    clearTimeout(timer);
    clearImmediate(turn);
  };
}
