import test from "ava";
import { breakDown, mark, sleep } from "../mark.cjs";

test.before(() => mark("before all"));
test.beforeEach(() => mark("before each"));
test.afterEach(() => mark("after each"));
test.after.always(() => mark("after all"));

test("adds", async (t) => {
  await sleep(1);
  mark("body");
  t.pass();
});

test("asserts", (t) => t.deepEqual({ total: 1 }, { total: 2 }));
test("throws", () => breakDown());
test.skip("is skipped", () => mark("skipped"));

test.serial("is slow", async (t) => {
  t.timeout(20);
  await sleep(300);
  t.pass();
});
