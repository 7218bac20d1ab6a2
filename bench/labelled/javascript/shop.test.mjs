import assert from "node:assert/strict";
import test from "node:test";
import * as shop from "./shop.mjs";

test("checkout", async () => assert.deepEqual(await shop.checkout(500), { paid: true }));
test("items", async () => assert.deepEqual(await shop.allItems(), [1, 2, 3]));
test("manager", async () => assert.equal(await shop.payroll(1), 200));
test("guest", async () => assert.equal(await shop.payroll(2), 403));
test("reply", async () => assert.equal(await shop.reply(), "it ships on Monday"));
test("publish", () => shop.publish(["mug,3", "cup,4"]));
test("order", async () => assert.equal(await shop.order("mug"), "confirmed"));
test("keys", async () => assert.deepEqual(await shop.signingKeys(), { keys: ["k1"] }));
test("cart", async () => assert.equal(await shop.cartSize(), 2));
