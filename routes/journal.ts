import * as z from "zod";
import * as api from "../src/api.ts";
import type { Instance } from "../src/instance.ts";
import { toHar } from "../src/journal/har.ts";
import { readPage } from "../src/journal/page.ts";
import { laneQuery, laneUrl, snapshotOf } from "./lane_id.ts";
import { json, type Route, route } from "./route.ts";

const count = z.string().regex(/^[1-9]\d*$/, "expected a whole number, 1 or more").transform(Number);

export const journalQuery = laneQuery.extend({
  after: z.string().optional().describe("The `cursor` of an earlier answer"),
  limit: count.optional().describe("At most this many entries, oldest first"),
  last: count.optional().describe("Only the newest so many entries"),
  faulted: z.enum(["true", "false"], "expected true or false").transform((text) => text === "true").optional()
    .describe("Only entries on which a fault fired, or none did"),
});

export const journalRoutes: Route[] = [
  route({
    method: "GET",
    path: "/journal",
    summary: "Requests, in order of completion",
    query: journalQuery,
    gives: json(api.journal),
    handle: async (c, instance, query) => c.json(await pageOf(instance, query)),
  }),
  route({
    method: "GET",
    path: "/journal.har",
    summary: "The same as HAR 1.2",
    query: journalQuery,
    gives: json(),
    async handle(c, instance, query) {
      const { entries } = await pageOf(instance, query);
      c.header("content-disposition", `attachment; filename="chaos-edge.har"`);
      return c.json(toHar(entries, () => query.lane ? laneUrl(c, query.lane) : c.get("proxyUrl")));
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

async function pageOf(instance: Instance, query: z.output<typeof journalQuery>): Promise<api.JournalPage> {
  const snapshot = snapshotOf(instance, query.lane);
  await instance.store.traffic.pull(snapshot);
  return readPage(snapshot.log, query);
}
