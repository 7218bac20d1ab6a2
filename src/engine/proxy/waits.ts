import { after } from "../../base/timer.ts";
import { ClientLeft } from "../../net/http/failures.ts";
import { isLive } from "../../net/http/media_type.ts";
import type { Reply } from "../../net/http/message.ts";
import type { FaultResult } from "../journal/record.ts";

/** A pause in a live stream that is longer than this is a stall. */
const STALL_MS = 500;

interface Waiting {
  /** By `performance.now()`. */
  readonly arrived: number;
  readonly sent: Reply | undefined;
  readonly ended: boolean;
}

/** The waits that faults put into one exchange, and what they add up to. Most exchanges have none. */
export class Waits {
  injectedMs = 0;
  /** The part of that for which an injected failure is held back, once that is known. */
  heldMs: number | undefined;
  readonly #exchange: Waiting;
  readonly #underWay = new Map<() => void, { start: number; ms: number; by?: FaultResult }>();
  #longestMs = 0;

  constructor(exchange: Waiting) {
    this.#exchange = exchange;
  }

  /** The longest that the client has been kept in silence: before the response's head, or in one pause after it. */
  get silenceMs(): number {
    const now = performance.now();
    let longest = this.#longestMs;
    for (const { start } of this.#underWay.values()) longest = Math.max(longest, this.#silence(start, now));
    return longest;
  }

  /** The fault that the client is waiting for. The short waits that pace a stream do not count. */
  get holder(): FaultResult | undefined {
    return [...this.#underWay.values()].find(({ ms, by }) => by && (!this.#exchange.sent || ms > STALL_MS))?.by;
  }

  /** Whether the client is kept waiting by a fault, and not by the upstream or by a stream's own pace. */
  get holdsClient(): boolean {
    const { sent, arrived } = this.#exchange;
    const waitMs = Math.max(0, ...[...this.#underWay.values()].map(({ ms }) => ms));
    if (sent) return waitMs > (isLive(sent.headers) ? STALL_MS : 0);
    return waitMs > 0 || this.injectedMs > (performance.now() - arrived) / 2;
  }

  /** `onAsleep` is given the means to end the wait early. */
  sleep(ms: number, by?: FaultResult, onAsleep?: (wake: () => void) => void): Promise<void> {
    const start = performance.now();
    return new Promise((resolve, reject) => {
      const wake = (): void => {
        cancel?.();
        this.#underWay.delete(wake);
        const now = performance.now();
        this.injectedMs += now - start;
        if (this.heldMs === undefined) this.#longestMs = Math.max(this.#longestMs, this.#silence(start, now));
        if (this.#exchange.ended) reject(new ClientLeft());
        else resolve();
      };
      const cancel = ms === Infinity ? undefined : after(ms, wake);
      this.#underWay.set(wake, { start, ms, by });
      onAsleep?.(wake);
    });
  }

  /** A silence that a fault began lasts until the head. */
  headSent(now: number): void {
    if (this.#longestMs > 0) this.#longestMs = now - this.#exchange.arrived;
  }

  wakeAll(): void {
    this.#underWay.forEach((_, wake) => wake());
  }

  #silence(sleepStart: number, now: number): number {
    const { sent, arrived } = this.#exchange;
    return now - (sent ? sleepStart : arrived);
  }
}
