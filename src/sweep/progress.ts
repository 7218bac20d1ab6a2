import process from "node:process";
import { printable } from "../base/log.ts";
import { formatDuration, plural } from "../base/words.ts";
import { type Acceptor, withAccepted } from "./accept.ts";
import type { TimeLimit } from "./deadline.ts";
import type { TrialResult } from "./result.ts";
import type { Trial } from "./trial.ts";

/** Tells how far a sweep has got: on a terminal in one line that it rewrites, and in a log with a line for each trial. */
export class Progress {
  readonly #jobs: number;
  readonly #isAccepted: Acceptor;
  #total = 0;
  #done = 0;
  #startedAt = 0;

  constructor(jobs: number, isAccepted: Acceptor) {
    this.#isAccepted = isAccepted;
    this.#jobs = jobs;
  }

  say(text: string): void {
    this.clear();
    console.log(printable(text));
  }

  start(endpoints: number, trials: readonly Trial[], cleanMs: number, { timeoutMs, maxMs }: TimeLimit): void {
    const count = (name: string): number => trials.filter(({ faults }) => faults[0].fault === name).length;
    const leastMs = (trials.length * cleanMs + count("rate-limit") * 1000) / this.#jobs;
    this.say(
      `${plural(endpoints, "endpoint")}, ${plural(trials.length, "trial")}: about ${
        formatDuration(leastMs)
      }, plus the command's own waits.`,
    );
    this.say(`A run counts as hung after ${formatDuration(timeoutMs)}, and a problem is run twice.`);
    if (maxMs > timeoutMs) this.say(`One that keeps making progress gets up to ${formatDuration(maxMs)}.`);
    this.#startedAt = performance.now();
  }

  planned(total: number): void {
    this.#total = total;
  }

  done(trial: TrialResult): void {
    const { id, outcome, problem, accepted } = withAccepted(trial, this.#isAccepted);
    const left = this.#total - ++this.#done;
    const leftMs = (performance.now() - this.#startedAt) / this.#done * left;
    const eta = left > 0 ? `, ${formatDuration(leftMs)} left` : "";
    const remark = problem ? " (a problem)" : accepted ? " (accepted)" : "";
    const line = printable(`[${this.#done}/${this.#total}${eta}] ${id}: ${outcome}${remark}`);
    if (!process.stdout.isTTY || problem) return this.say(line);
    this.clear();
    process.stdout.write(line.slice(0, (process.stdout.columns || 80) - 1));
  }

  clear(): void {
    if (process.stdout.isTTY) process.stdout.write("\r\x1b[K");
  }
}
