import type { Entry } from "../../src/api.ts";

const ID = /^(\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{24,})$/i;
const PATTERN_SYNTAX = /[{}()[\]+?!:*\\]/;

/** A route that matches the request and its like: ids, and segments that a pattern would misread, become parameters. */
export function routeFor({ method, path }: Entry): string {
  let found = 0;
  const segments = path.split("/").map((segment) =>
    ID.test(segment) || PATTERN_SYNTAX.test(segment) ? `:id${++found > 1 ? found : ""}` : segment
  );
  return `${method} ${segments.join("/")}`;
}
