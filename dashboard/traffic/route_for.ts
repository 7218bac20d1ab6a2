import type { Entry } from "../../src/api.ts";
import { patternOf, segmentsOf } from "../../src/calls/endpoint.ts";

/** A route that matches the request and its like, as a sweep would group them. */
export function routeFor({ method, path }: Pick<Entry, "method" | "path">): string {
  return `${method} ${patternOf(segmentsOf(path))}`;
}
