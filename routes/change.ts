import type { Reloaded } from "../src/api.ts";
import type { Instance } from "../src/instance.ts";
import { rounded } from "../src/journal/entry.ts";
import { VIA_PREFIX } from "../src/proxy/lane_choice.ts";
import type { Change } from "../src/reloader.ts";
import { DEFAULT_LANE } from "../src/store/snapshot.ts";
import { type Ctx, refusal } from "./support.ts";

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
    const snapshot = instance.rules.find(lane);
    const reloadMs = rounded(performance.now() - start);
    // The Go original's field is a whole number, and its users' decoders expect one.
    return { version: snapshot?.head.version ?? 0, reloadMs, reload_ms: Math.round(reloadMs) };
  };
  try {
    const result = await work();
    return c.json({ ok: true, ...timing(), ...result });
  } catch (error) {
    return refusal(c, error, instance.log, timing());
  }
}

/** Carries out a change that came over HTTP, under its `If-Match`. */
export function change(
  c: Ctx,
  instance: Instance,
  lane: string,
  plan: () => Omit<Change, "follows">,
): Promise<Response> {
  return answerAsReload(c, instance, lane, async () => {
    try {
      const { head, draft } = await instance.reloader.change(lane, { ...plan(), follows: ifMatch(c) });
      instance.metrics.reload(true);
      const url = lane === DEFAULT_LANE ? undefined : laneUrl(c, lane);
      return { version: head.version, warnings: instance.reloadWarnings(draft.config), url };
    } catch (error) {
      instance.metrics.reload(false);
      instance.log.event?.("refused", { lane: lane || undefined, kind: (error as Error).constructor.name });
      throw error;
    }
  });
}

export function laneUrl(c: Ctx, lane: string): string {
  return c.get("proxyUrl") + VIA_PREFIX + lane;
}

function ifMatch(c: Ctx): Change["follows"] {
  const tags = c.env.link.headers.get("if-match")?.split(",").map((tag) =>
    tag.trim().replace(/^(?:W\/)?"(.*)"$/, "$1")
  );
  return tags && ((version) => tags.includes(String(version)) || version > 0 && tags.includes("*"));
}
