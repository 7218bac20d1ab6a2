import { afterEach, beforeEach, describe, expect, it } from "bun:test";
import { breakDown, mark, sleep } from "./mark.cjs";

describe("cart", () => {
  beforeEach(() => mark("before each"));
  afterEach(() => mark("after each"));
  it("adds", () => mark("first"));
  it("adds", (done) => void setTimeout(() => (mark("second"), done()), 1));
});

it("asserts", () => void expect(1).toBe(2));
it("throws", () => void breakDown());
it("is slow", () => sleep(300), 20);
it.each([1, 2])("counts %d", (n) => mark(`row ${n}`));
