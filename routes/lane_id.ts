// How a control request names a lane.
import * as z from "zod";
import { Refused } from "../src/net/http/refused.ts";
import type { Instance } from "../src/instance.ts";
import { VIA_PREFIX } from "../src/engine/proxy/lane_choice.ts";
import { show } from "../src/rules/schema/issue.ts";
import type { Snapshot } from "../src/engine/snapshot.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import type { Ctx } from "./route.ts";

const LANE_RULE = "a lane id is 1 to 64 of A-Z, a-z, 0-9, dot, underscore and dash";

export const laneId = z.string().regex(/^[\w.-]{1,64}$/, LANE_RULE);
export const laneQuery = z.object({ lane: laneId.optional().describe("A lane's id. Without it, the default rules") });

export function laneInPath(c: Ctx): string {
  const id = c.req.param("id")!;
  if (!laneId.safeParse(id).success) throw new Refused(400, `${LANE_RULE}; received ${show(id)}`);
  return id;
}

export function noSuchLane(lane: string): Refused {
  return new Refused(404, `there is no lane ${show(lane)}: it was never made, was deleted or has expired`);
}

export function snapshotOf({ lanes }: Instance, lane = DEFAULT_LANE): Snapshot {
  const snapshot = lanes.find(lane);
  if (!snapshot) throw noSuchLane(lane);
  return snapshot;
}

export function laneUrl(c: Ctx, lane: string): string {
  return c.get("proxyUrl") + VIA_PREFIX + lane;
}
