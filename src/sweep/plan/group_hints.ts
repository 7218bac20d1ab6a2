import { groupBy } from "../../base/group_by.ts";
import { templateOf } from "../../base/shared/path_segments.ts";
import { sitesOf } from "./callers.ts";
import type { SweptCall } from "./calls.ts";

const MAX_HINTS = 3;

/** Under these, a path's last word names a kind of thing and not one of them. */
const API_ROOT = /^(api|rest|v\d\w*|[\d.-]+)$/i;

/**
 * Points out endpoints that differ only in their last word, the largest families first. Under POST that is mostly a verb,
 * and where other lines lead to each, it is no variable.
 */
export function groupHints(calls: readonly SweptCall[]): string[] {
  const families = new Map<string, { route: string; words: Set<string> }>();
  for (const { endpoint: { method, segments }, occurrences } of calls) {
    const [parent, last] = [segments.at(-2), segments.at(-1)];
    if (method === "POST" || typeof parent !== "string" || API_ROOT.test(parent)) continue;
    if (typeof last !== "string" || last === "") continue;
    const route = `${method} ${templateOf([...segments.slice(0, -1), { suffix: "" }])}`;
    for (const { record } of occurrences) {
      const key = [route, ...sitesOf(record)].join("\n");
      families.set(key, { route, words: (families.get(key)?.words ?? new Set<string>()).add(last) });
    }
  }
  const likely = [...families.values()].filter(({ route, words }) => words.size > 1 && /^[\w ./:-]+$/.test(route))
    .sort((a, b) => b.words.size - a.words.size);
  return [...groupBy(likely, ({ route }) => route)].slice(0, MAX_HINTS).map(([route, [{ words: [first, second] }]]) =>
    `If ${first} and ${second} are ids, --group '${route}' makes them one endpoint.`
  );
}
