import { AsyncLocalStorage } from "node:async_hooks";
import { shared } from "./shared.ts";

const tests = shared("test", () => new AsyncLocalStorage<string>());

/** The calls that `body` leads to are that test's, even while others run beside it. */
export function runInTest<Result>(id: string, body: () => Result): Result {
  return tests.run(id, body);
}

export function currentTest(): string | undefined {
  return tests.getStore();
}
