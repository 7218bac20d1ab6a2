import { templateOf } from "../../base/shared/path_segments.ts";
import type { Endpoint } from "./endpoints.ts";

const MAX_HINTS = 3;

/** Under these, a path's last word names a kind of thing and not one of them. */
const API_ROOT = /^(api|rest|v\d\w*|[\d.-]+)$/i;

/** Points out endpoints that differ only in their last word, the largest families first. Under POST that is mostly a verb. */
export function groupHints(endpoints: readonly Endpoint[]): string[] {
  const families = new Map<string, Set<string>>();
  for (const { method, segments } of endpoints) {
    const [parent, last] = [segments.at(-2), segments.at(-1)];
    if (method === "POST" || typeof parent !== "string" || API_ROOT.test(parent)) continue;
    if (typeof last !== "string" || last === "") continue;
    const route = `${method} ${templateOf([...segments.slice(0, -1), { suffix: "" }])}`;
    families.set(route, (families.get(route) ?? new Set<string>()).add(last));
  }
  return [...families].filter(([route, words]) => words.size > 1 && /^[\w ./:-]+$/.test(route))
    .sort(([, a], [, b]) => b.size - a.size).slice(0, MAX_HINTS)
    .map(([route, [first, second]]) =>
      `If ${first} and ${second} are ids, --group '${route}' makes them one endpoint.`
    );
}
