import * as z from "zod";
import * as api from "../src/base/api.ts";
import { toJunit } from "../src/base/junit.ts";
import { windowAt } from "../src/rules/conditions/time_window.ts";
import { statsOf } from "../src/rules/rule_set/stats.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import { windowsStartOf } from "../src/engine/snapshot.ts";
import { suiteOf } from "../src/engine/verdict/junit.ts";
import { laneQuery, noSuchLane, snapshotOf } from "./lane_id.ts";
import { json, type Route, route } from "./route.ts";

export const verdictRoutes: Route[] = [
  route({
    method: "GET",
    path: "/stats",
    summary: "How often each rule matched and fired in this version",
    query: laneQuery,
    gives: json(api.stats),
    async handle(c, instance, { lane }) {
      const snapshot = snapshotOf(instance, lane);
      const { info, config, ruleSet } = snapshot;
      const stats = statsOf(info.version, ruleSet, await instance.store.traffic.counts(snapshot));
      const elapsedMs = instance.proxy.now() - windowsStartOf(info);
      for (const [i, { rule: { when, enabled } }] of ruleSet.rules.entries()) {
        if (when && enabled !== false && config.enabled !== false) stats.rules[i].window = windowAt(when, elapsedMs);
      }
      return c.json(stats);
    },
  }),
  route({
    method: "GET",
    path: "/verdict",
    summary: "What the client did wrong, as JSON or JUnit XML",
    query: laneQuery.extend({ format: z.enum(["json", "junit"], "expected json or junit").optional() }),
    gives: { ...json(api.verdict), "application/xml": null },
    async handle(c, instance, { lane = DEFAULT_LANE, format }) {
      const verdict = await instance.verdicts.of(snapshotOf(instance, lane));
      if (format !== "junit") return c.json(verdict);
      return c.body(toJunit([suiteOf(verdict, lane)]), 200, { "content-type": "application/xml; charset=utf-8" });
    },
  }),
  route({
    method: "POST",
    path: "/reset",
    summary: "Empty the journal and the verdict, and restart every count, draw and time window",
    query: laneQuery,
    gives: json(api.reset),
    async handle(c, instance, { lane = DEFAULT_LANE }) {
      const info = await instance.changes.restart(lane);
      if (!info) throw noSuchLane(lane);
      await instance.store.traffic.clear(snapshotOf(instance, lane));
      return c.json({ ok: true, version: info.version });
    },
  }),
];
