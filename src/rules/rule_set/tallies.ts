/** How many requests a version has had on this instance, and how many each rule matched and fired on. */
export class Tallies {
  /** The requests, then `matched` and `fired` for each rule. */
  readonly counts: Float64Array;
  /** Set on every change, for a shared store to clear when it has passed the counts on. */
  changed = false;

  constructor(rules: number) {
    this.counts = new Float64Array(1 + 2 * rules);
  }

  request(): void {
    this.#add(0);
  }

  matched(rule: number): void {
    this.#add(1 + 2 * rule);
  }

  fired(rule: number): void {
    this.#add(2 + 2 * rule);
  }

  #add(slot: number): void {
    this.counts[slot]++;
    this.changed = true;
  }
}

export function ruleCounts(counts: Float64Array, rule: number): { matched: number; fired: number } {
  return { matched: counts[1 + 2 * rule], fired: counts[2 + 2 * rule] };
}
