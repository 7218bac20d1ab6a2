import { expect, it } from "vitest";
import { mark, sleep } from "./mark.cjs";

const withTill = it.extend({
  // deno-lint-ignore no-empty-pattern
  till: async ({}, use) => {
    mark("till opens");
    await use(7);
    mark("till closes");
  },
});

withTill("has a fixture", ({ till }) => mark(`till ${till}`));
for (const side of ["left", "right"]) it.concurrent(side, () => sleep(20).then(() => mark(side)));
it("has a snapshot", () => expect("new").toMatchSnapshot());
