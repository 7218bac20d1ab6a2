// Ids that are words, as in /stock/mug. Nothing in the traffic tells them from /auth/login, so the user names their routes.
import { type Segment, segmentsOf } from "../rules/calls/endpoint.ts";
import { pathOf } from "../net/http/request_target.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import { matchablePath, type Pattern } from "../rules/matching/pattern.ts";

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
