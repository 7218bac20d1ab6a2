import { clearImmediate, setImmediate } from "node:timers";

/** Runtimes fire a timer about this late, give or take as much again. */
const LATE_MS = 1;
const LONGEST_MS = 2 ** 31 - 1;

/**
 * When thousands fall due together, sockets get a turn after each so many. The first requests to go on are then answered
 * at once, and leave their upstream connections to the others, each of which would otherwise open its own.
 */
const WAKES_A_TURN = 64;

/** Oldest first. */
const overdue = new Set<() => void>();
let wakes = 0;

/** Calls `wake` once `ms` have passed: never early, and closer than a plain timer. Gives a function that cancels. */
export function after(ms: number, wake: () => void): () => void {
  const due = performance.now() + ms;
  let turn: ReturnType<typeof setImmediate> | undefined;
  const check = (): void => {
    const left = due - performance.now();
    if (left > 2 * LATE_MS) timer = setTimeout(check, Math.min(left - LATE_MS, LONGEST_MS));
    else if (left > 0) turn = setImmediate(check);
    else if (wakes === WAKES_A_TURN) overdue.add(check);
    else {
      if (wakes++ === 0) setImmediate(endTurn);
      wake();
    }
  };
  let timer = setTimeout(check, Math.min(Math.max(0, ms - LATE_MS), LONGEST_MS));
  return () => {
    clearTimeout(timer);
    clearImmediate(turn);
    overdue.delete(check);
  };
}

/** The rest take a timer, because Deno seldom looks at its sockets while there is anything to do at once. */
function endTurn(): void {
  if (overdue.size > 0) setTimeout(nextTurn);
  else wakes = 0;
}

function nextTurn(): void {
  wakes = 0;
  for (const check of overdue) {
    if (wakes === WAKES_A_TURN) return;
    overdue.delete(check);
    check();
  }
}
