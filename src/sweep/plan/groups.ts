// Ids that nothing in the traffic tells from a fixed word, as in /stock/mug: those on a route that the user named, and
// credentials.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { type Segment, segmentsOf } from "../../base/shared/path_segments.ts";
import { matchablePath, type Pattern } from "../../rules/matching/pattern.ts";
import type { Secrets } from "../secrets.ts";

/** No path holds one. */
const MASK = " ";

/** A request's segments, with ids also where the first group that it fits has parameters, and where a secret stands. */
export function groupedSegments(
  { method, url }: TrafficRecord,
  groups: readonly Pattern[],
  secrets: Secrets,
): Segment[] {
  const path = pathOf(url);
  const segments = segmentsOf(secrets.hide(path, (secret) => secret.replace(/[^/]+/g, MASK)))
    .map((segment) => typeof segment === "string" && segment.includes(MASK) ? { suffix: "" } : segment);
  const group = groups.find((one) => (one.method ?? method) === method && one.match(matchablePath(path)));
  if (!group) return segments;
  const head = group.segments.map((text, i) => text === null ? { suffix: "" } : segments[i]);
  const hasRest = segments.slice(head.length).some((segment) => segment !== "");
  return hasRest ? [...head, { suffix: "", isRest: true }] : head;
}
