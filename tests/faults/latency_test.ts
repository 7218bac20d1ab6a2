import assert from "node:assert/strict";
import { latencyRange } from "../../src/rules/faults/latency_range.ts";
import { latencyTail } from "../../src/rules/faults/latency_tail.ts";
import { draw, SeededRandom } from "../../src/rules/rule_set/random.ts";
import { pattern, range, sleep, until } from "../support/clients.ts";
import { test } from "../support/world.ts";

test("latency waits before the upstream is called, or after it has answered", async (t) => {
  const p = await t.proxy({
    routes: { "/before": [{ latency: 80 }], "/after": [{ latency: { ms: "1h", phase: "response" } }] },
  });
  const reply = await p.send("/before");
  assert.ok(reply.ms >= 78 && (await p.lastEntry()).injectedMs >= 78);
  assert.equal(reply.headers["x-chaos-faults"], "latency");
  const held = p.send("/after", { leaveAfter: 1500 });
  await until(() => p.up.seen.length === 2);
  assert.equal((await held).status, null);
});

test("a client that leaves during a wait is never forwarded", async (t) => {
  const p = await t.rules({ latency: 1000 });
  await p.send("/x", { leaveAfter: 100 });
  const entry = await until(() => p.lastEntry());
  await sleep(1000);
  assert.deepEqual([entry.outcome, entry.status, p.up.seen.length], ["client-left", null, 0]);
});

test("latencyRange waits each whole time in its range, ends included", async (t) => {
  const p = await t.proxy({ seed: 1, global: [{ latencyRange: { minMs: 1, maxMs: 3 } }] });
  await p.statuses(30);
  const waits = new Set((await p.entries()).map(({ faults }) => faults[0].detail));
  assert.deepEqual([...waits].sort(), ["waited 1 ms", "waited 2 ms", "waited 3 ms"]);
});

/** The waits that a fault asks for, with a run's real draws, since thousands could not be sat through. */
async function waitsOf(fault, options, n) {
  const step = fault.create(fault.options.parse(options));
  const dice = new SeededRandom(7);
  const waits = [];
  for (const _ of range(n)) {
    const request = dice.forRequest("GET", "/x");
    let index = 0;
    await step({ random: () => draw(request, "", index++), fire() {}, sleep: (ms) => void waits.push(ms) }, () => ({}));
  }
  return waits.sort((a, b) => a - b);
}

test("latencyTail has the median and the 99th percentile that were asked for, under its cap", async () => {
  const waits = await waitsOf(latencyTail, { medianMs: 100, p99Ms: 2000, maxMs: 5000 }, 50_000);
  assert.ok(Math.abs(waits[25_000] - 100) <= 3, `median ${waits[25_000]}`);
  assert.ok(Math.abs(waits[49_500] - 2000) <= 150, `p99 ${waits[49_500]}`);
  assert.equal(waits.at(-1), 5000);
});

test("latencyRange is uniform", async () => {
  const counts = Object.values(
    Object.groupBy(await waitsOf(latencyRange, { minMs: 1, maxMs: 10 }, 20_000), (ms) => ms),
  );
  assert.ok(counts.length === 10 && counts.every(({ length }) => Math.abs(length - 2000) < 150));
});

test("a client's leaving is seen behind an upload that nothing has read yet", async (t) => {
  const p = await t.rules({ latency: "1h" });
  await p.send("/x", { body: pattern(500_000), leaveAfter: 300 });
  assert.equal((await until(() => p.lastEntry())).outcome, "client-left");
});
