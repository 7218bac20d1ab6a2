import { within } from "../../base/deadline.ts";
import { reason } from "../../base/reason.ts";
import { StoreDown } from "./store.ts";

/** The longest that a request waits for the store. The database gives up a little sooner, so counts do not wait again. */
const PATIENCE_MS = 2100;
const RETRY_MS = 250;

/**
 * Keeps an instance from serving rules that were last checked more than `ms` ago. Since a change answers only `ms`
 * after its commit, every request that follows the answer sees it. No watch is needed, and an idle instance reads nothing.
 */
export class Lease {
  /** Why the last check failed. Meanwhile requests do not wait, and the check is retried. */
  trouble?: string;
  readonly #ms: number;
  readonly #check: () => Promise<void>;
  readonly #report: (trouble: string | undefined) => void;
  /** When the last good check began: it saw all that was committed before. */
  #checkedAt = -Infinity;
  #running?: { since: number; done: Promise<void> };
  #retry?: ReturnType<typeof setTimeout>;
  #closed = false;

  constructor(ms: number, check: () => Promise<void>, report: (trouble: string | undefined) => void) {
    this.#ms = ms;
    this.#check = check;
    this.#report = report;
  }

  /** Gives a promise, which never rejects, only if the caller must wait. Steady traffic renews the lease ahead of time. */
  fresh(): Promise<void> | undefined {
    const now = performance.now();
    const age = now - this.#checkedAt;
    if (age < this.#ms / 2 || this.trouble !== undefined) return undefined;
    const done = this.#running && now - this.#running.since < this.#ms ? this.#running.done : this.#renew();
    return age < this.#ms ? undefined : done;
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#retry);
  }

  #renew(): Promise<void> {
    const since = performance.now();
    const late = (): Error => new StoreDown(`the store did not answer within ${PATIENCE_MS} ms`);
    const done = within(PATIENCE_MS, this.#check(), late).then(() => {
      this.#checkedAt = Math.max(this.#checkedAt, since);
      this.#settle(since, undefined);
    }, (error) => this.#settle(since, reason(error)));
    this.#running = { since, done };
    return done;
  }

  #settle(since: number, trouble: string | undefined): void {
    if (this.#running?.since === since) this.#running = undefined;
    if (this.#closed || since < this.#checkedAt) return;
    if ((trouble === undefined) !== (this.trouble === undefined)) this.#report(trouble);
    this.trouble = trouble;
    clearTimeout(this.#retry);
    if (trouble !== undefined) this.#retry = setTimeout(() => this.#renew(), RETRY_MS);
  }
}
