import * as z from "zod";
import * as api from "../src/base/api.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import { sameVersion, type VersionInfo } from "../src/engine/snapshot.ts";
import { json, type Route, route } from "./route.ts";
import { readJson } from "./upload.ts";

export const lostRoutes: Route[] = [
  route({
    method: "GET",
    path: "/lost",
    summary: "Changes to the default rules that a save of the file or a restart has replaced",
    gives: json(api.lost),
    async handle(c, { id, lanes, losses }) {
      const { info, text } = lanes.default;
      // A save changes the stored hash of the file, and makes no new snapshot.
      const stored = lanes.stored.get(DEFAULT_LANE) as VersionInfo | undefined;
      const status = await losses.status({ info: sameVersion(stored, info) ? stored! : info, text });
      return c.json({ instance: id, ...status } satisfies api.Lost);
    },
  }),
  route({
    method: "POST",
    path: "/lost",
    summary: "Hand over such changes from before a restart; it applies nothing",
    body: api.losses,
    gives: json(api.done),
    async handle(c, { losses }) {
      for (const loss of (await readJson(c, api.losses)).losses) losses.add(loss);
      return c.json({ ok: true });
    },
  }),
  route({
    method: "DELETE",
    path: "/lost/{id}",
    summary: "Stop offering one of them",
    params: { id: z.string() },
    handle(c, { losses }) {
      losses.dismiss(c.req.param("id")!.slice(0, 64));
      return c.body(null, 204);
    },
  }),
];
