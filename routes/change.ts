import type { Reloaded } from "../src/base/api.ts";
import type { Instance } from "../src/instance.ts";
import { rounded } from "../src/engine/journal/entry.ts";
import type { Change } from "../src/engine/lanes/changes.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import { laneUrl } from "./lane_id.ts";
import { refusalResponse } from "./refusal.ts";
import type { Ctx } from "./route.ts";

type Outcome = Pick<Reloaded, "warnings"> & { version?: number };

/** Answers as a reload does: with the lane's version and the time taken, whether `work` succeeds or not. */
export async function answerAsReload<Result extends Outcome>(
  c: Ctx,
  instance: Instance,
  lane: string,
  work: () => Promise<Result>,
): Promise<Response> {
  const start = performance.now();
  const timing = (): Pick<Reloaded, "version" | "reloadMs" | "reload_ms"> => {
    const snapshot = instance.lanes.find(lane);
    const reloadMs = rounded(performance.now() - start);
    // The Go original's field is a whole number, and its users' decoders expect one.
    return { version: snapshot?.info.version ?? 0, reloadMs, reload_ms: Math.round(reloadMs) };
  };
  try {
    const result = await work();
    return c.json({ ok: true, ...timing(), ...result });
  } catch (error) {
    return refusalResponse(c, error, instance.log, timing());
  }
}

/** Carries out a change that came over HTTP, under its `If-Match`. */
export function answerChange(c: Ctx, instance: Instance, change: Change): Promise<Response> {
  const { lane } = change;
  return answerAsReload(c, instance, lane, async () => {
    const { info, warnings } = await instance.changes.apply({ ...change, follows: ifMatch(c) });
    return { version: info!.version, warnings, url: lane === DEFAULT_LANE ? undefined : laneUrl(c, lane) };
  });
}

export function ifMatch(c: Ctx): Change["follows"] {
  const tags = c.env.link.headers.get("if-match")?.split(",").map((tag) =>
    tag.trim().replace(/^(?:W\/)?"(.*)"$/, "$1")
  );
  return tags && ((version) => tags.includes(String(version)) || version > 0 && tags.includes("*"));
}
