import assert from "node:assert/strict";
import { after } from "../../src/base/timer.ts";
import { wallClock } from "../../src/base/wall_clock.ts";
import { test } from "../support/world.ts";

test("a wait never ends early", async () => {
  for (const ms of [0, 0.4, 1, 2.5, 7, 20]) {
    const start = performance.now();
    await new Promise((woken) => after(ms, woken));
    assert.ok(performance.now() - start >= ms, `${ms}`);
  }
});

test("of many waits that fall due together, each ends once, unless it is cancelled while it awaits its turn", async () => {
  const woken = [];
  const all = Promise.withResolvers();
  const cancels = Array.from({ length: 1000 }, (_, i) =>
    after(5, () => {
      if (woken.push(i) === 100) cancels.filter((_, other) => other >= 900).forEach((cancel) => cancel());
      if (woken.length === 900) all.resolve();
    }));
  for (const end = performance.now() + 6; performance.now() < end;);
  await all.promise;
  await new Promise((done) => after(5, done));
  assert.deepEqual(woken.toSorted((a, b) => a - b), [...Array(900).keys()]);
});

test("the journal's time is right again after the machine has slept", () => {
  const hourBehind = performance.now() - 3_600_000;
  assert.ok(Math.abs(wallClock(hourBehind, hourBehind) - Date.now()) < 60_000);
});
