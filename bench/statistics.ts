/** Interpolates between the two nearest ranks. Gives NaN for no values. */
export function quantile(values: readonly number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(rank)];
  return below + (sorted[Math.ceil(rank)] - below) * (rank % 1);
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The median of each round's own ratio, which cancels noise that lasts for a whole round. */
export function medianRatio(above: readonly number[], below: readonly number[]): number {
  return median(above.slice(0, below.length).map((value, round) => value / below[round]));
}

export function percentChange(from: number, to: number): number {
  return (to / from - 1) * 100;
}

/** The medians of consecutive, equal parts of a series. */
export function partMedians(series: readonly number[], parts: number): number[] {
  const size = series.length / parts;
  return Array.from(
    { length: parts },
    (_, part) => median(series.slice(Math.floor(part * size), Math.ceil((part + 1) * size))),
  );
}
