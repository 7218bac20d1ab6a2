import test, { describe } from "node:test";
import { mark, sleep } from "./mark.cjs";

test("outer", async (t) => {
  t.after(() => mark("outer's hook"));
  await t.test("one", () => mark("one"));
  await t.test("two", () => mark("two"));
  mark("outer");
});

describe("together", { concurrency: 2 }, async () => {
  await sleep(1);
  test("left", () => sleep(20).then(() => mark("left")));
  test(function right() {
    return sleep(20).then(() => mark("right"));
  });
});

test("to do", { todo: true }, () => Promise.reject(new Error("not yet")));
