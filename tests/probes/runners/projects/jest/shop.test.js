const { breakDown, mark, sleep } = require("./mark.cjs");

describe("cart", () => {
  beforeAll(() => mark("before all"));
  beforeEach(() => mark("before each"));
  afterEach(() => mark("after each"));
  afterAll(() => mark("after all"));
  it("adds", () => mark("first"));
  it("adds", (done) => void setTimeout(() => (mark("second"), done()), 1));
});

it("asserts", () => expect(1).toBe(2));
it("throws", () => breakDown());
it.skip("is skipped", () => mark("skipped"));
it("is slow", () => sleep(300), 20);

describe("closed", () => {
  beforeAll(() => breakDown());
  it("never runs", () => mark("never"));
});
