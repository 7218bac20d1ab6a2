import * as z from "zod";
import { reason } from "../../base/reason.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { parsePattern } from "../matching/pattern.ts";
import { RouteIndex } from "../matching/route_index.ts";
import { refuse } from "../schema/values.ts";
import { condition } from "./condition.ts";

export const path = condition({
  keys: {
    path: z.string().regex(/^\//, "expected a path such as /users/:id; a method goes in when.method").optional()
      .describe("The request's path fits this pattern, which is written as a route's is"),
  },
  check({ path }, ctx) {
    try {
      if (path?.startsWith("/")) parsePattern(path);
    } catch (error) {
      refuse(ctx, "path", reason(error));
    }
  },
  create({ path }) {
    if (path === undefined) return undefined;
    const index = new RouteIndex<true>();
    index.add(parsePattern(path), true);
    return ({ request: { method, url } }) => index.best(method, pathOf(url)).length > 0;
  },
  explain: ({ path }) => [path && `at ${path}`],
});
