import { formatShare } from "../../base/words.ts";
import * as values from "../schema/values.ts";
import { condition } from "./condition.ts";

export const probability = condition({
  keys: {
    probability: values.probability().optional().describe("Holds for this share of the requests that get this far"),
  },
  create: ({ probability }) => probability === undefined ? undefined : (ctx) => ctx.random() < probability,
  explain: ({ probability }) => [probability !== undefined && `${formatShare(probability)} of the time`],
});
