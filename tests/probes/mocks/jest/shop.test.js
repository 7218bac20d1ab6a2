const nock = require("nock");
const shop = require("./shop.js");

beforeAll(() => nock.disableNetConnect());
afterEach(() => jest.useRealTimers());

test("pays", async () => {
  const scope = nock("https://api.test").post("/payments").reply(200, { id: "p1" });
  expect(await shop.pay()).toEqual({ id: "p1" });
  scope.done();
});

test("has no mock for the old prices", async () => {
  nock("https://api.test").get("/prices").reply(200, [1, 2]);
  expect(await shop.prices()).toEqual([1, 2]);
});

test("has fake timers", async () => {
  jest.useFakeTimers({ doNotFake: ["nextTick", "setImmediate", "queueMicrotask"] });
  nock("https://api.test").get("/stock").reply(200, [3]);
  expect(await shop.stock()).toEqual([3]);
});
