import { test as plain } from "@playwright/test";
import { mark } from "./mark.cjs";

const test = plain.extend<{ till: number }>({
  // deno-lint-ignore no-empty-pattern
  till: async ({}, use) => {
    mark("till opens");
    await use(7);
    mark("till closes");
  },
});

test.describe.configure({ retries: 1 });
test("has a fixture", ({ till }) => {
  mark(`till ${till}`);
  throw new Error("no change");
});
