import { Hono } from "hono";
import type { LaneSummary } from "../src/api.ts";
import type { Instance } from "../src/instance.ts";
import type { Snapshot } from "../src/store/snapshot.ts";
import { change, laneUrl } from "./change.ts";
import { currentConfig } from "./config.ts";
import { type Ctx, type Env, instant, noSuchLane, readLaneId, snapshotOf } from "./support.ts";
import { uploadedConfig } from "./upload.ts";

/** Takes a slash too, so that an id with one is refused for what it is. */
const LANE = "/lanes/:id{.+}";

export function laneRoutes(instance: Instance): Hono<Env> {
  const app = new Hono<Env>();

  app.get("/lanes", (c) => c.json({ lanes: instance.rules.lanes().map((snapshot) => summary(c, snapshot)) }));

  app.put(LANE, (c) => {
    const lane = readLaneId(c.req.param("id"));
    return change(c, instance, lane, () => ({ source: "http", read: uploadedConfig(c, instance, lane) }));
  });

  app.get(LANE, (c) => {
    const snapshot = snapshotOf(instance, readLaneId(c.req.param("id")));
    const etag = `"${snapshot.head.version}"`;
    return c.json({ ...summary(c, snapshot), ...currentConfig(instance, snapshot) }, 200, { etag });
  });

  app.delete(LANE, async (c) => {
    const lane = readLaneId(c.req.param("id"));
    if (!await instance.reloader.remove(lane)) throw noSuchLane(lane);
    return c.body(null, 204);
  });

  return app;
}

function summary(c: Ctx, { head }: Snapshot): LaneSummary {
  return { id: head.lane, version: head.version, expiresAt: instant(head.expiresAt!), url: laneUrl(c, head.lane) };
}
