import * as z from "zod";
import { wildcard } from "../schema/wildcard.ts";
import { condition } from "./condition.ts";

export const test = condition({
  keys: {
    test: z.array(z.string().min(1, "expected a test's id")).min(1, "expected at least one test").optional()
      .describe("Under `run`, the call is made in the body of this test, or one in this list; `*` is a wildcard"),
  },
  create({ test }) {
    const tests = test?.map(wildcard);
    return tests && (({ request }) => tests.some((fits) => fits(request.origin?.test ?? undefined)));
  },
  explain: ({ test }) => [test && `in the test ${test.join(" or ")}`],
});
