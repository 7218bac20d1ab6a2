import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { cache, order, pool } from "./shop.mjs";

beforeEach(async () => {
  await pool.query("DROP TABLE IF EXISTS chaos_orders; CREATE TABLE chaos_orders (item text)");
  await cache.ping();
});
after(() => (pool.end(), cache.disconnect()));

test("an order is stored", async () => {
  await order("mug");
  const { rows } = await pool.query("SELECT item FROM chaos_orders");
  assert.deepEqual(rows, [{ item: "mug" }]);
});
