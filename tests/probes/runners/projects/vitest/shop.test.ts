import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { breakDown, mark, sleep } from "./mark.cjs";

// These lines are gone once it is compiled, so a frame is right only through the source map.
export interface Price {
  cents: number;
}

describe("cart", () => {
  beforeAll(() => mark("before all"));
  beforeEach(() => mark("before each"));
  afterEach(() => mark("after each"));
  afterAll(() => mark("after all"));
  it("adds", () => mark("first"));
  it("adds", () => sleep(1).then(() => mark("second")));
});

it("asserts", () => expect(1).toBe(2));
it("throws", () => breakDown());
it.skip("is skipped", () => mark("skipped"));
it("is slow", () => sleep(300), 20);

let attempts = 0;
it("is flaky", { retry: 1 }, () => expect(++attempts).toBe(2));

describe("closed", () => {
  beforeAll(() => breakDown());
  it("never runs", () => mark("never"));
});
