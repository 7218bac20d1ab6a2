import * as z from "zod";
import * as api from "../src/api.ts";
import { statsOf } from "../src/rules/stats.ts";
import { toJunit } from "../src/verdict/junit.ts";
import { verdictOf } from "../src/verdict/report.ts";
import { laneQuery, snapshotOf } from "./lane_id.ts";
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
      return c.json(statsOf(snapshot.info.version, snapshot.ruleSet, await instance.store.traffic.counts(snapshot)));
    },
  }),
  route({
    method: "GET",
    path: "/verdict",
    summary: "What the client did wrong, as JSON or JUnit XML",
    query: laneQuery.extend({ format: z.enum(["json", "junit"], "expected json or junit").optional() }),
    gives: { ...json(api.verdict), "application/xml": null },
    async handle(c, instance, { lane, format }) {
      const { traffic } = instance.store;
      const snapshot = snapshotOf(instance, lane);
      await traffic.pull(snapshot);
      const verdict = verdictOf(snapshot, await traffic.counts(snapshot));
      if (format !== "junit") return c.json(verdict);
      return c.body(toJunit(verdict, snapshot.info.lane), 200, { "content-type": "application/xml; charset=utf-8" });
    },
  }),
];
