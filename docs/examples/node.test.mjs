import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { connect } from "chaos-edge/client";

test("an order whose answer is lost is placed once", async (t) => {
  const lane = await connect(process.env.CHAOS_URL).lane({
    global: [{ when: { first: 1 }, dropConnection: { phase: "response" } }],
  });
  t.after(() => lane.delete());

  const order = () => fetch(`${lane.url}/orders`, { method: "POST", headers: { "idempotency-key": lane.id } });
  await assert.rejects(order());
  assert.equal((await order()).status, 200);

  await lane.assertVerdict({ strict: true });
});
