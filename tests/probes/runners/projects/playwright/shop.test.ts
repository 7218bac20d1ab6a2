import { expect, test } from "@playwright/test";
import { breakDown, mark, sleep } from "./mark.cjs";

test.describe("cart", { tag: "@shop" }, () => {
  test.beforeAll(() => mark("before all"));
  test.beforeEach(() => mark("before each"));
  test.afterEach(() => mark("after each"));
  test.afterAll(() => mark("after all"));
  test("adds", () => mark("first"));
  test("adds #2", { tag: "@fast" }, () => sleep(1).then(() => mark("second")));
});

test.skip("is skipped", () => mark("skipped"));
test("asserts", () => expect(1).toBe(2));
test("throws", () => breakDown());

test("is slow", async () => {
  test.setTimeout(20);
  await sleep(300);
});
