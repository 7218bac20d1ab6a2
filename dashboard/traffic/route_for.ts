import type { Entry } from "../../src/base/api.ts";
import { patternOf, segmentsOf } from "../../src/base/shared/path_segments.ts";
import type { Values } from "../config/values.ts";

/** A pattern that matches the request's path and its like, as a sweep would group them. */
export function pathFor({ path }: Pick<Entry, "path">): string {
  return patternOf(segmentsOf(path));
}

export function routeFor(entry: Pick<Entry, "method" | "path">): string {
  return `${entry.method} ${pathFor(entry)}`;
}

/** The conditions that keep a rule on that route from the requests of other services and operations. */
export function conditionsFor(
  { service, intercepted, host, operation }: Pick<Entry, "service" | "intercepted" | "host" | "operation">,
  hasServices: boolean,
): Values {
  const addressee = service ? { service } : intercepted ? { host } : hasServices ? { service: "target" } : {};
  return { ...addressee, ...operation && { operation } };
}
