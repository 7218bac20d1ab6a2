import { Hono } from "hono";
import * as z from "zod";
import type { Instance } from "../src/instance.ts";
import { toHar } from "../src/journal/har.ts";
import { toJunit } from "../src/journal/junit.ts";
import { readPage } from "../src/journal/page.ts";
import { statsOf, verdictOf } from "../src/report.ts";
import type { Snapshot } from "../src/store/snapshot.ts";
import { laneUrl } from "./change.ts";
import { type Env, laneQuery, readQuery, snapshotOf } from "./support.ts";

const count = z.string().regex(/^[1-9]\d*$/, "expected a whole number, 1 or more").transform(Number);

export const journalQuery = laneQuery.extend({
  after: z.string().optional().describe("The `cursor` of an earlier answer"),
  limit: count.optional().describe("At most this many entries, oldest first"),
  last: count.optional().describe("Only the newest so many entries"),
  faulted: z.enum(["true", "false"], "expected true or false").transform((text) => text === "true").optional()
    .describe("Only entries on which a fault fired, or none did"),
});

export const verdictQuery = laneQuery.extend({
  format: z.enum(["json", "junit"], "expected json or junit").optional(),
});

export function journalRoutes(instance: Instance): Hono<Env> {
  const app = new Hono<Env>();
  const { traffic } = instance.store;
  const pulled = async (lane: string | undefined): Promise<Snapshot> => {
    const snapshot = snapshotOf(instance, lane);
    await traffic.pull(snapshot);
    return snapshot;
  };

  app.get("/journal", async (c) => {
    const query = readQuery(c, journalQuery);
    return c.json(readPage(await pulled(query.lane), query));
  });

  app.get("/journal.har", async (c) => {
    const query = readQuery(c, journalQuery);
    const { entries } = readPage(await pulled(query.lane), query);
    c.header("content-disposition", `attachment; filename="chaos-edge.har"`);
    return c.json(toHar(entries, query.lane ? laneUrl(c, query.lane) : c.get("proxyUrl")));
  });

  app.delete("/journal", async (c) => {
    await traffic.clear(snapshotOf(instance, readQuery(c, laneQuery).lane));
    return c.body(null, 204);
  });

  app.get("/stats", async (c) => {
    const snapshot = snapshotOf(instance, readQuery(c, laneQuery).lane);
    return c.json(statsOf(snapshot, await traffic.counts(snapshot)));
  });

  app.get("/verdict", async (c) => {
    const { lane, format } = readQuery(c, verdictQuery);
    const snapshot = await pulled(lane);
    const verdict = verdictOf(snapshot, await traffic.counts(snapshot));
    if (format !== "junit") return c.json(verdict);
    return c.body(toJunit(verdict, snapshot.head.lane), 200, { "content-type": "application/xml; charset=utf-8" });
  });

  return app;
}
