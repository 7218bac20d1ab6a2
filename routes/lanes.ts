import * as api from "../src/base/api.ts";
import { isoTime } from "../src/base/wall_clock.ts";
import type { Snapshot } from "../src/engine/snapshot.ts";
import { laneWarnings } from "../src/rules/config/warnings.ts";
import { answerChange } from "./change.ts";
import { currentConfig } from "./config.ts";
import { laneId, laneInPath, laneUrl, noSuchLane, snapshotOf } from "./lane_id.ts";
import { type Ctx, json, type Route, route } from "./route.ts";
import { upload } from "./upload.ts";

const ONE_LANE = { path: "/lanes/{id}", params: { id: laneId } };

export const laneRoutes: Route[] = [
  route({
    method: "GET",
    path: "/lanes",
    summary: "The lanes",
    gives: json(api.lanes),
    handle: (c, { lanes }) => c.json({ lanes: lanes.list().map((snapshot) => summary(c, snapshot, lanes.default)) }),
  }),
  route({
    method: "PUT",
    ...ONE_LANE,
    summary: "Make or replace a lane, and renew it",
    takes: "LaneConfig",
    gives: json(api.reloaded),
    changes: true,
    handle: (c, instance) => answerChange(c, instance, upload(c, instance, laneInPath(c))),
  }),
  route({
    method: "GET",
    ...ONE_LANE,
    summary: "A lane and its rules",
    gives: json(api.laneDetail),
    handle(c, instance) {
      const snapshot = snapshotOf(instance, laneInPath(c));
      const etag = `"${snapshot.info.version}"`;
      return c.json({ ...summary(c, snapshot, instance.lanes.default), ...currentConfig(instance, snapshot) }, 200, {
        etag,
      });
    },
  }),
  route({
    method: "DELETE",
    ...ONE_LANE,
    summary: "Remove a lane and its journal",
    async handle(c, { changes }) {
      const lane = laneInPath(c);
      if (!await changes.remove(lane)) throw noSuchLane(lane);
      return c.body(null, 204);
    },
  }),
];

function summary(
  c: Ctx,
  { info: { lane, version, expiresAt }, config }: Snapshot,
  defaults: Snapshot,
): api.LaneSummary {
  const enabled = config.enabled !== false;
  const warnings = laneWarnings(config, defaults.config);
  return {
    id: lane,
    version,
    enabled,
    expiresAt: isoTime(expiresAt!),
    url: laneUrl(c, lane),
    ...warnings.length > 0 && { warnings },
  };
}
