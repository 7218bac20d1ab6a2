// Ids that are words, as in /stock/mug. Nothing in the traffic tells them from /auth/login, so the user names their routes.
import { type Segment, segmentsOf, templateOf } from "../calls/endpoint.ts";
import { pathOf } from "../http/request_target.ts";
import type { TrafficRecord } from "../journal/record.ts";
import { matchablePath, type Pattern } from "../routing/pattern.ts";
import type { Endpoint } from "./endpoints.ts";

const MAX_HINTS = 3;

/** Under these, a path's last word names a kind of thing and not one of them. */
const API_ROOT = /^(api|rest|v\d\w*|[\d.-]+)$/i;

/** A request's segments, with ids also where the first group that it fits has parameters. */
export function groupedSegments({ method, url }: TrafficRecord, groups: readonly Pattern[]): Segment[] {
  const path = pathOf(url);
  const segments = segmentsOf(path);
  const group = groups.find((one) => (one.method ?? method) === method && one.match(matchablePath(path)));
  if (!group) return segments;
  const head = group.segments.map((text, i) => text === null ? { suffix: "" } : segments[i]);
  const hasRest = segments.slice(head.length).some((segment) => segment !== "");
  return hasRest ? [...head, { suffix: "", isRest: true }] : head;
}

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
