import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

/** It retries once: with no idempotency key, and after the same pause whatever the server asked for. */
async function placeOrder(attempt = 1) {
  try {
    const response = await fetch(`${process.env.CHAOS_URL}/orders`, {
      method: "POST",
      signal: AbortSignal.timeout(2000),
    });
    const body = await response.text();
    if (!response.ok) throw new Error(`the status is ${response.status}`);
    return JSON.parse(body);
  } catch (error) {
    if (attempt === 2) throw error;
    await sleep(100);
    return placeOrder(attempt + 1);
  }
}

test("an order is placed", async () => assert.ok((await placeOrder()).id));
