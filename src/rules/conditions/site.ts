import * as z from "zod";
import { wildcard } from "../schema/wildcard.ts";
import { condition } from "./condition.ts";

const EXPECTED = 'expected a path from the project\'s folder, such as app/billing.py:42 or app/billing.py, or "*"';

/** Sites are relative, and have no column. */
const SITE = /^(?!\.{0,2}\/)(?!.*:(\d+:\d+|0)?$).+$/;

export const site = condition({
  keys: {
    site: z.array(z.string(EXPECTED).regex(SITE, EXPECTED)).min(1, "expected at least one site").optional().describe(
      "Under `run`, this line or file of the project led to the call, or one in this list; `*` is a wildcard",
    ),
  },
  create({ site }) {
    const tests = site?.map((place) => wildcard(/:\d+$/.test(place) ? place : `${place}:*`));
    return tests &&
      (({ request: { origin } }) => !!origin && !origin.isFixture && tests.some((fits) => origin.sites.some(fits)));
  },
  explain: (
    { site },
  ) => [site && `called from ${site.map((place) => place === "*" ? "the project" : place).join(" or ")}`],
});
