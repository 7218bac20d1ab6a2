import assert from "node:assert";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { breakDown, mark, sleep } from "./mark.cjs";

describe("cart", () => {
  before(() => mark("before all"));
  beforeEach(() => mark("before each"));
  afterEach(() => mark("after each"));
  after(() => mark("after all"));
  it("adds", () => mark("first"));
  it("adds", (_t, done) => void setTimeout(() => (mark("second"), done()), 1));
});

it("asserts", () => assert.equal(1, 2));
it("throws", () => breakDown());
it.skip("is skipped", () => mark("skipped"));
it("is slow", { timeout: 20 }, () => sleep(300));

describe("closed", () => {
  before(() => breakDown());
  it("never runs", () => mark("never"));
});
