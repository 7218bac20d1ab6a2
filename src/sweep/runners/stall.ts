import process from "node:process";
import { formatDuration } from "../../base/words.ts";
import type { ProbeEvent } from "../../run/probes/protocol.ts";

/** How long a command may neither print, call nor compute: by what it is waiting for, and until the user is told. */
const QUIET_MS = { watching: 3000, finished: 10_000, unknown: 60_000, test: 180_000, untilTold: 15_000 };

/** Elsewhere a silent command may be compiling unseen: Windows does not tell, and `ps` may miss some of its processes. */
const PATIENCE = process.platform === "linux" ? 1 : 5;

const WATCHING = /\b(watching|waiting) for (file )?changes|\bwatch (mode|usage)\b/i;

const RUN_ONCE = "If it is in watch mode, have it run once, as with vitest run, or jest --watchAll=false.";

/** Tells when a run with no fault has stopped getting anywhere, and what it is waiting for. */
export class Stall {
  readonly #leastMs: number;
  #isFinished = false;
  #activeAt = 0;
  #isTold = false;

  /** `leastMs` is a wait that the user has allowed. */
  constructor(leastMs = 0) {
    this.#leastMs = leastMs;
  }

  active(elapsedMs: number): void {
    this.#activeAt = elapsedMs;
    this.#isTold = false;
  }

  hear(event: ProbeEvent): void {
    if (event.type === "runner-end") this.#isFinished = true;
    if (event.type === "runner" || event.type === "test-start") this.#isFinished = false;
  }

  /** Gives a sentence once when the quiet grows long, and again, with `isOver`, when the run is to be given up. `test` is one that is open. */
  check(elapsedMs: number, lastLines: readonly string[], test?: string): { says: string; isOver: boolean } | undefined {
    const quietMs = elapsedMs - this.#activeAt;
    const [limitMs, says] = this.#wait(`done nothing for ${formatDuration(quietMs)}`, lastLines, test);
    if (quietMs >= limitMs) return { says, isOver: true };
    if (quietMs < QUIET_MS.untilTold || this.#isTold) return undefined;
    this.#isTold = true;
    return { says: `${says} It is given up after ${formatDuration(limitMs)}.`, isOver: false };
  }

  #wait(idle: string, lastLines: readonly string[], test?: string): [limitMs: number, says: string] {
    const allowed = (ms: number): number => Math.max(ms * PATIENCE, this.#leastMs);
    const longer = "If that is usual, allow it with --timeout.";
    if (test) return [allowed(QUIET_MS.test), `With no fault, the test ${test} has ${idle}. ${longer}`];
    if (lastLines.some((line) => WATCHING.test(line))) {
      return [QUIET_MS.watching, `The command is waiting for files to change, and has ${idle}. ${RUN_ONCE}`];
    }
    return this.#isFinished
      ? [allowed(QUIET_MS.finished), `The tests are over, but the command has not exited, and has ${idle}. ${RUN_ONCE}`]
      : [allowed(QUIET_MS.unknown), `The command has not exited, and has ${idle}. ${RUN_ONCE} ${longer}`];
  }
}
