import type { Log } from "./log.ts";

const KEPT = 50;
const RECENT_MS = 5 * 60 * 1000;

/** Things that clients did, which the operator must be told. Each is logged once, and kept for the dashboard and reports. */
export class Notices {
  readonly #warn: Log["warn"];
  /** When each last happened. */
  readonly #times = new Map<string, number>();

  constructor(warn: Log["warn"]) {
    this.#warn = warn;
  }

  get all(): string[] {
    return [...this.#times.keys()];
  }

  get recent(): string[] {
    return this.all.filter((message) => performance.now() - this.#times.get(message)! < RECENT_MS);
  }

  /** For a guess that has proved wrong. */
  withdraw(message: string): void {
    this.#times.delete(message);
  }

  add(message: string): void {
    if (!this.#times.delete(message)) this.#warn(message);
    this.#times.set(message, performance.now());
    if (this.#times.size > KEPT) this.#times.delete(this.all[0]);
  }
}
