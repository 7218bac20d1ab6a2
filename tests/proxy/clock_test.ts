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

test("the journal's time is right again after the machine has slept", () => {
  const hourBehind = performance.now() - 3_600_000;
  assert.ok(Math.abs(wallClock(hourBehind, hourBehind) - Date.now()) < 60_000);
});
