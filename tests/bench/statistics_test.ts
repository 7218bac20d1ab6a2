import assert from "node:assert/strict";
import { axisTicks } from "../../bench/report/chart.ts";
import { mean, median, medianRatio, partMedians, percentChange, quantile } from "../../bench/statistics.ts";

Deno.test("a quantile sorts by value and interpolates between ranks", () => {
  assert.deepEqual([0, 0.25, 0.5, 1].map((fraction) => quantile([100, 9, 20], fraction)), [9, 14.5, 20, 100]);
  assert.equal(median([4, 1, 3, 2]), 2.5);
  assert.equal(mean([1, 2, 6]), 3);
});

Deno.test("no values give NaN, never zero", () => {
  assert.deepEqual([median([]), mean([]), medianRatio([1], []), medianRatio([], [1])], [NaN, NaN, NaN, NaN]);
});

Deno.test("a ratio is taken within each round, and only for rounds that both finished", () => {
  assert.equal(medianRatio([20, 2, 9], [10, 1, 9]), 2);
  assert.equal(medianRatio([6, 100, 100], [2]), 3);
});

Deno.test("drift compares the medians of parts, so one spike does not count", () => {
  const parts = partMedians([100, 900, 100, 125, 125, 1], 2);
  assert.deepEqual(parts, [100, 125]);
  assert.equal(percentChange(parts[0], parts[1]), 25);
  assert.deepEqual(partMedians([7], 3), [7, 7, 7]);
});

Deno.test("an axis has round ticks that cover the highest value", () => {
  assert.deepEqual(axisTicks(8600), [0, 2000, 4000, 6000, 8000, 10_000]);
  assert.deepEqual(axisTicks(0), [0, 1]);
});
