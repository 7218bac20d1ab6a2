import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

/** It retries a status after a pause, but not a broken connection or a timeout. */
async function placeOrder(key, attempt = 1) {
  const init = { method: "POST", headers: { "idempotency-key": key }, signal: AbortSignal.timeout(2000) };
  const response = await fetch(`${process.env.CHAOS_URL}/orders`, init);
  if (response.ok || attempt === 2) return response.json();
  await sleep(response.headers.get("retry-after") * 1000 || 100);
  return placeOrder(key, attempt + 1);
}

test("an order is placed", async () => assert.ok((await placeOrder(crypto.randomUUID())).id));
