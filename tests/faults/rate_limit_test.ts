import assert from "node:assert/strict";
import { fakeClock, test } from "../support/world.ts";

test("a fixed window for each client, with its headers on every answer", async (t) => {
  const clock = fakeClock();
  const p = await t.proxy({ global: [{ rateLimit: { limit: 2, windowMs: "10s", key: "X-User" } }] }, {
    now: clock.now,
  });
  const ask = async (user) => {
    const { status, headers } = await p.send("/x", { headers: user && { "x-user": user } });
    return [
      status,
      headers["x-ratelimit-remaining"],
      headers["retry-after"],
      headers["x-ratelimit-reset"] * 1000 - clock.ms,
    ];
  };
  assert.deepEqual([await ask("a"), await ask("a")], [[200, "1", undefined, 10_000], [200, "0", undefined, 10_000]]);
  clock.ms += 9999;
  assert.deepEqual(await ask("a"), [429, "0", "1", 1]);
  assert.deepEqual([(await ask("b"))[0], (await ask())[0]], [200, 200]);
  clock.ms += 1;
  assert.deepEqual(await ask("a"), [200, "1", undefined, 10_000]);
  assert.equal((await p.api("stats")).rules[0].fired, 1);
});

test("of two limits, the one that refuses gives the figures", async (t) => {
  const p = await t.rules({ rateLimit: { limit: 9, windowMs: "1m" } }, { rateLimit: { limit: 1, windowMs: "1m" } });
  await p.send("/x");
  const { status, text, headers } = await p.send("/x");
  assert.deepEqual([status, text, headers["x-ratelimit-limit"]], [429, "Rate limit exceeded", "1"]);
});
