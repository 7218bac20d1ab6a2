// Works out which attempts were retries of which. The proxy sees no client's intent, so every doubt goes the client's way.
import type { Attempt } from "./attempt.ts";

/** Among parallel calls, one that starts this soon after another has ended may just have been queued behind it. */
const QUEUED_MS = 100;

/** A client that opens many connections at once stalls in between, for up to this long for each. */
const STALL_MS = 5;

/** Calls that overlap show that their neighbours within this time may be parallel too. */
const NEIGHBOUR_MS = 1000;

/** How much a caller would be to blame if `next` followed its attempts so far. */
export type Blame = (next: Attempt, caller: readonly Attempt[]) => number;

/** The most attempts that were under way at once. They are in order of arrival. */
export function overlapOf(attempts: readonly Attempt[]): number {
  return Math.max(0, ...underWay(attempts));
}

/** How many attempts were under way as each arrived, with itself. */
function underWay(attempts: readonly Attempt[]): number[] {
  const ends = attempts.map(({ end }) => end).sort((a, b) => a - b);
  let ended = 0;
  return attempts.map(({ start }, i) => {
    while (ended < i && ends[ended] <= start) ended++;
    return i + 1 - ended;
  });
}

/** How many callers there were when the call first failed. The hold on that failure has gathered them. */
export function firstCallersOf(attempts: readonly Attempt[]): number {
  const { end } = attempts.find(({ failed }) => failed) ?? attempts[0];
  return overlapOf(attempts.filter(({ start }) => start < end + QUEUED_MS));
}

/**
 * Gives a test of whether more than `count` callers were about during a run of attempts, so that it may not be one caller's.
 * A key proves that it is. `known` is the overlap among attempts that have been forgotten.
 */
export function amongMoreThan(
  count: number,
  attempts: readonly Attempt[],
  known: number,
): (run: readonly Attempt[]) => boolean {
  const since = known > count ? -Infinity : attempts[underWay(attempts).findIndex((n) => n > count)]?.start ?? Infinity;
  return (run) =>
    since <= run.at(-1)!.deadline && !run[0].keys.some((key) => run.every(({ keys }) => keys.includes(key)));
}

/** The attempts under each idempotency key that came more than once, and then all the others. */
export function byKey(attempts: readonly Attempt[]): { keyed: Attempt[][]; others: Attempt[] } {
  const uses = new Map<number, number>();
  for (const { keys } of attempts) for (const key of new Set(keys)) uses.set(key, (uses.get(key) ?? 0) + 1);
  const keyed = new Map<number, Attempt[]>();
  const others: Attempt[] = [];
  for (const attempt of attempts) {
    const key = attempt.keys.find((one) => uses.get(one)! > 1);
    if (key === undefined) others.push(attempt);
    else if (keyed.has(key)) keyed.get(key)!.push(attempt);
    else keyed.set(key, [attempt]);
  }
  return { keyed: [...keyed.values()], others };
}

/**
 * Splits a call's attempts among as few callers as could have made them, each of which waits for one attempt before it
 * makes the next. Where several could have made an attempt, it goes to the one that it does the least `blame`. `known` is
 * how many callers there were among attempts that have been forgotten.
 */
export function callersOf(attempts: readonly Attempt[], blame: Blame, known: number): Attempt[][] {
  const { keyed, others } = byKey(attempts);
  // If a client keeps its key on a retry, then a new key means a new call.
  const keepsKeys = keyed.length > 0;
  const alone = others.filter(({ keys }) => keepsKeys && keys.length > 0).map((attempt) => [attempt]);
  const unkeyed = others.filter(({ keys }) => !keepsKeys || keys.length === 0);
  return [...keyed.flatMap((same) => split(same, blame, 0)), ...alone, ...split(unkeyed, blame, known)];
}

function split(attempts: readonly Attempt[], blame: Blame, known: number): Attempt[][] {
  const all: Attempt[][] = [];
  const parallel = nearOverlaps(attempts);
  const connections = new Set<number>();
  for (const attempt of attempts) {
    const stallMs = connections.has(attempt.connection) ? 0 : STALL_MS * all.length;
    connections.add(attempt.connection);
    const pauseMs = parallel.has(attempt) ? QUEUED_MS + stallMs : attempt.mayHaveQueued ? QUEUED_MS : 0;
    let chosen: Attempt[] | undefined;
    let least = Infinity;
    let mayBeAnother = all.length < known;
    for (const caller of all) {
      const { end } = caller[caller.length - 1];
      if (attempt.start < end) continue;
      mayBeAnother ||= attempt.start < end + pauseMs;
      if (least === 0 && end >= chosen!.at(-1)!.end) continue;
      const cost = blame(attempt, caller);
      if (cost < least || cost === least && end < chosen!.at(-1)!.end) [chosen, least] = [caller, cost];
    }
    if (chosen && (least === 0 || !mayBeAnother)) chosen.push(attempt);
    else all.push([attempt]);
  }
  return all;
}

/** The attempts that came soon after two were under way at once, or just before: a burst's first may have been alone. */
function nearOverlaps(attempts: readonly Attempt[]): Set<Attempt> {
  const near = new Set<Attempt>();
  let [busyUntil, parallelUntil] = [-Infinity, -Infinity];
  for (const [i, attempt] of attempts.entries()) {
    if (attempt.start < busyUntil) {
      parallelUntil = Math.max(busyUntil, attempt.end) + NEIGHBOUR_MS;
      for (let j = i - 1; j >= 0 && !near.has(attempts[j]) && attempts[j].end > attempt.start - QUEUED_MS; j--) {
        near.add(attempts[j]);
      }
    }
    busyUntil = Math.max(busyUntil, attempt.end);
    if (attempt.start < parallelUntil) near.add(attempt);
  }
  return near;
}

/** The runs of attempts that came with no real pause, and of which some were under way at once: any may have been queued. */
export function burstsOf(attempts: readonly Attempt[]): Attempt[][] {
  let [busyUntil, size] = [-Infinity, 0];
  return runsOf(attempts, (next, last) => {
    busyUntil = Math.max(busyUntil, last.end);
    const isLinked = next.start < busyUntil + Math.min(QUEUED_MS / 2 + STALL_MS * ++size, NEIGHBOUR_MS);
    if (!isLinked) size = 0;
    return isLinked;
  }).filter((run) => overlapOf(run) > 1);
}

/** Whether `next` could be a retry of `last`, which its caller made just before. */
export function retries(next: Attempt, last: Attempt): boolean {
  return last.failed && next.start <= last.deadline;
}

/** Splits attempts wherever one is not `linked` to the one before. */
export function runsOf(attempts: readonly Attempt[], linked: (next: Attempt, last: Attempt) => boolean): Attempt[][] {
  const all: Attempt[][] = [];
  for (const [i, attempt] of attempts.entries()) {
    if (i > 0 && linked(attempt, attempts[i - 1])) all.at(-1)!.push(attempt);
    else all.push([attempt]);
  }
  return all;
}
