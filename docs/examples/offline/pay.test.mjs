import assert from "node:assert/strict";
import { test } from "node:test";
import { pay } from "./pay.mjs";

test("pays", async () => {
  assert.equal((await pay(500)).status, "paid");
});
