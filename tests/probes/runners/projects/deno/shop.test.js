import assert from "node:assert";
import { breakDown, mark, sleep } from "./mark.cjs";

Deno.test.beforeEach(() => mark("before each"));
Deno.test.afterEach(() => mark("after each"));

Deno.test("cart", async (t) => {
  await t.step("adds", () => mark("first"));
  await t.step({ name: "adds", fn: () => sleep(1).then(() => mark("second")) });
});

Deno.test("asserts", () => assert.equal(1, 2));
Deno.test({ name: "throws", fn: () => breakDown() });
Deno.test("is slow", { timeout: 20 }, () => sleep(300));
Deno.test.each([1, 2])("counts %d", (n) => mark(`row ${n}`));
