import assert from "node:assert";
import { breakDown, mark, sleep } from "../mark.cjs";

describe("cart", () => {
  before(() => mark("before all"));
  beforeEach(() => mark("before each"));
  afterEach(() => mark("after each"));
  after(() => mark("after all"));
  it("adds", () => mark("first"));
  it("adds", (done) => void setTimeout(() => (mark("second"), done()), 1));
});

it("asserts", () => assert.equal(1, 2));
it("throws", () => breakDown());
it.skip("is skipped", () => mark("skipped"));

it("is slow", function () {
  this.timeout(20);
  return sleep(300);
});

let attempts = 0;
it("is flaky", function () {
  this.retries(1);
  assert.equal(++attempts, 2);
});

describe("closed", () => {
  before(() => breakDown());
  it("never runs", () => mark("never"));
});
