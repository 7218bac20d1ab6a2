import type { Entry } from "../../src/base/api.ts";
import { patternOf, segmentsOf } from "../../src/base/shared/path_segments.ts";

/** A route that matches the request and its like, as a sweep would group them. */
export function routeFor({ method, path }: Pick<Entry, "method" | "path">): string {
  return `${method} ${patternOf(segmentsOf(path))}`;
}
