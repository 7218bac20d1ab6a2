import * as z from "zod";
import * as api from "../src/base/api.ts";
import { Refused } from "../src/net/http/refused.ts";
import type { Instance } from "../src/instance.ts";
import { bodiesOf } from "../src/engine/journal/bodies.ts";
import { toEntry } from "../src/engine/journal/entry.ts";
import { toHar, toHarEntries } from "../src/engine/journal/har.ts";
import { harEntries } from "../src/engine/journal/har_bodies.ts";
import type { LaneLog } from "../src/engine/journal/journal.ts";
import { readRecords } from "../src/engine/journal/page.ts";
import type { TrafficRecord } from "../src/engine/journal/record.ts";
import { hostPattern } from "../src/rules/schema/host_pattern.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import { laneQuery, snapshotOf } from "./lane_id.ts";
import { longJson } from "./long_json.ts";
import { count, flag, idInPath } from "./query.ts";
import { type Ctx, json, type Route, route } from "./route.ts";
import { servicesOf } from "./status.ts";

export const journalQuery = laneQuery.extend({
  after: z.string().optional().describe("The `cursor` of an earlier answer"),
  limit: count.optional().describe("At most this many entries, oldest first"),
  last: count.optional().describe("Only the newest so many entries"),
  faulted: flag.optional()
    .describe("Only entries on which a fault fired, or none did"),
  host: hostPattern().optional().describe("Only entries for this host; `*` is a wildcard"),
  service: z.string().optional().describe("Only entries for this service"),
});

export const journalRoutes: Route[] = [
  route({
    method: "GET",
    path: "/journal",
    summary: "Requests, in order of completion",
    query: journalQuery,
    gives: json(api.journal),
    async handle(c, instance, query) {
      const log = await logOf(instance, query.lane);
      const { records, ...place } = readRecords(log, query);
      return await longJson(c, { entries: [], ...place }, entriesOf(records, log.lane));
    },
  }),
  route({
    method: "GET",
    path: "/journal.har",
    summary: "The same as HAR 1.2",
    query: journalQuery.extend({ bodies: flag.optional().describe("With the bodies that were captured") }),
    gives: json(),
    async handle(c, instance, query) {
      const log = await logOf(instance, query.lane);
      const records = readRecords(log, query).records.map((record) => instance.originals.of(record) ?? record);
      const entries = harEntries(records, () => log.lane, query.bodies ?? false);
      const proxyUrl = c.get("proxyUrl");
      c.header("content-disposition", `attachment; filename="chaos-edge.har"`);
      return await longJson(c, toHar([]), toHarEntries(entries, proxyUrl, servicesOf(instance, proxyUrl)));
    },
  }),
  route({
    method: "GET",
    path: "/journal/{id}",
    summary: "One entry, with its bodies",
    params: { id: z.int() },
    query: laneQuery,
    gives: json(api.entryDetail),
    async handle(c, instance, { lane = DEFAULT_LANE }) {
      const stored = await recordOf(c, instance, lane);
      const record = instance.originals.of(stored) ?? stored;
      return c.json({ ...toEntry(record, lane), ...await bodiesOf(record) });
    },
  }),
  route({
    method: "DELETE",
    path: "/journal",
    summary: "Empty the journal",
    query: laneQuery,
    async handle(c, instance, { lane }) {
      await instance.store.traffic.clear(snapshotOf(instance, lane));
      return c.body(null, 204);
    },
  }),
];

export async function recordOf(c: Ctx, instance: Instance, lane: string): Promise<TrafficRecord> {
  const id = idInPath(c);
  const log = await logOf(instance, lane);
  const record = log.get(id);
  if (record) return record;
  const why = id > log.last ? "there has been none yet" : id > log.cleared ? "it was evicted" : "it was cleared";
  throw new Refused(404, `the journal has no entry ${id}: ${why}`);
}

function* entriesOf(records: readonly TrafficRecord[], lane: string): Generator<api.Entry> {
  for (const record of records) yield toEntry(record, lane);
}

async function logOf(instance: Instance, lane: string | undefined): Promise<LaneLog> {
  const snapshot = snapshotOf(instance, lane);
  await instance.store.traffic.pull(snapshot);
  return snapshot.log;
}
