// Bun's and Deno's runners are native, and tell nothing. So the functions that declare tests are given bodies that do.
import { runInTest } from "../current_test.ts";
import { OpenTest } from "./open_test.ts";
import { createNamer, isWanted } from "./selection.ts";
import { describeError } from "./test_error.ts";

export type Body = (...args: unknown[]) => unknown;

const nameOf = createNamer();

/** Since the last `afterEach`. */
const begun: OpenTest[] = [];
let haveOverlapped = false;

/**
 * Gives the body to declare in place of `body`, or nothing if it is not selected. With a table of `rows`, the runner calls
 * it once for each, in order, and their ids are the title numbered.
 */
export function declare(
  { parentId, title, body, rows = 1 }: { parentId: string; title: string; body: Body; rows?: number },
  run: (id: string, call: Body, args: unknown[], row: number) => unknown,
): Body | undefined {
  const ids = Array.from({ length: rows }, () => nameOf(parentId, title));
  if (rows > 0 && !ids.some(isWanted)) return;
  let calls = 0;
  return new Proxy(body, {
    apply(_body, self, args) {
      const row = calls++;
      const call: Body = (...given) => body.apply(self, given);
      // Beyond the last row, it is a retry.
      return row < rows ? run(ids[row], isWanted(ids[row]) ? call : () => {}, args, row) : call(...args);
    },
  });
}

/** Runs a test's body, which ends as it returns or as its promise settles, unless it `hasCallback`. */
export function runBody(test: OpenTest, body: () => unknown, hasCallback = false): unknown {
  const fail = (error: unknown) => {
    test.end("failed", describeError(error));
    throw error;
  };
  const pass = (value: unknown) => {
    if (!hasCallback) test.end("passed");
    return value;
  };
  haveOverlapped ||= test.parent === undefined && begun.some(({ isOver }) => !isOver);
  begun.push(test);
  test.enter("body");
  try {
    const result = runInTest(test.id, body) as Promise<unknown> | undefined;
    return typeof result?.then === "function" ? result.then(pass, fail) : pass(result);
  } catch (error) {
    return fail(error);
  }
}

/** For the runner's `afterEach`. Once tests have overlapped, there is no telling whose hook it is. */
export function endAbandoned(): void {
  if (haveOverlapped) return;
  const error = describeError("its runner ended it: it ran out of time, or met an uncaught error");
  for (const test of begun.splice(0).reverse()) test.end("failed", error);
}
