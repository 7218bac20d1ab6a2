import type { Entry } from "../../src/base/api.ts";
import { isLiveType } from "../../src/base/shared/content_type.ts";
import { contentTypeIn, type Kind, kindOf } from "../traffic/kind.ts";

export const KEPT_SECONDS = 900;
/** Times are counted in steps of 2%, so a second takes the same memory at any rate. */
const STEP = Math.log(1.02);

/** How long a WebSocket or a live stream stays open is no latency. */
function latencyOf({ headMs, status, responseHeaders, upstreamMs, injectedMs, durationMs }: Entry): number {
  if (headMs !== undefined) return headMs;
  const staysOpen = status === 101 || isLiveType(contentTypeIn(responseHeaders));
  // A shared journal does not say when the head was sent.
  return staysOpen ? Math.min(durationMs, (upstreamMs ?? 0) + injectedMs) : durationMs;
}

function secondOf(entry: Entry): number {
  return Math.floor((Date.parse(entry.at) + latencyOf(entry)) / 1000);
}

/** The requests that ended in some stretch of time. */
export class Bin {
  total = 0;
  readonly counts: Record<Kind, number> = { passed: 0, disturbed: 0, injected: 0, real: 0, left: 0 };
  readonly #times = new Map<number, number>();

  add(entry: Entry): void {
    this.total++;
    this.counts[kindOf(entry)]++;
    this.#count(Math.round(Math.log(Math.max(latencyOf(entry), 0.01)) / STEP), 1);
  }

  absorb(other: Bin): this {
    this.total += other.total;
    for (const kind of Object.keys(this.counts) as Kind[]) this.counts[kind] += other.counts[kind];
    for (const [step, n] of other.#times) this.#count(step, n);
    return this;
  }

  /** In ms, by nearest rank. */
  percentile(share: number): number | undefined {
    let rank = Math.ceil(this.total * share);
    for (const [step, n] of [...this.#times].sort(([a], [b]) => a - b)) {
      if ((rank -= n) <= 0) return Math.exp(step * STEP);
    }
  }

  #count(step: number, n: number): void {
    this.#times.set(step, (this.#times.get(step) ?? 0) + n);
  }
}

/** Traffic by the second. It reaches further back than the table, which may hold only moments of a load test. */
export class Series {
  readonly #seconds = new Map<number, Bin>();
  /** The last second with traffic, by the proxy's clock. */
  newest = 0;

  add(entries: readonly Entry[]): void {
    const before = this.newest;
    for (const entry of entries) {
      const second = secondOf(entry);
      if (!this.#seconds.has(second)) this.#seconds.set(second, new Bin());
      this.#seconds.get(second)!.add(entry);
      this.newest = Math.max(this.newest, second);
    }
    if (this.newest === before) return;
    for (const second of this.#seconds.keys()) if (second < this.newest - KEPT_SECONDS) this.#seconds.delete(second);
  }

  revise(old: Entry, entry: Entry): void {
    const counts = this.#seconds.get(secondOf(old))?.counts;
    if (!counts) return;
    counts[kindOf(old)]--;
    counts[kindOf(entry)]++;
  }

  clear(): void {
    this.#seconds.clear();
    this.newest = 0;
  }

  /** `count` bins of `width` seconds each, from the second `start`. */
  bins(start: number, width: number, count: number): Bin[] {
    const bins = Array.from({ length: count }, () => new Bin());
    for (const [second, bin] of this.#seconds) bins[Math.floor((second - start) / width)]?.absorb(bin);
    return bins;
  }
}
