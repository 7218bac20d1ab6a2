import * as z from "zod";
import * as api from "../src/base/api.ts";
import { isoTime } from "../src/base/wall_clock.ts";
import { asYaml } from "../src/rules/config/as_yaml.ts";
import { configAsJson, type Draft, readConfig } from "../src/rules/config/read.ts";
import { listRules } from "../src/rules/config/rule_list.ts";
import { approximatedFaults } from "../src/rules/config/warnings.ts";
import { Refused } from "../src/net/http/refused.ts";
import type { Instance } from "../src/instance.ts";
import { describeRule } from "../src/rules/rule_set/describe.ts";
import { show } from "../src/rules/schema/issue.ts";
import type { Snapshot } from "../src/engine/snapshot.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import { HISTORY_LENGTH } from "../src/engine/store/store.ts";
import { answerAsReload, answerChange } from "./change.ts";
import { laneQuery, noSuchLane, snapshotOf } from "./lane_id.ts";
import { json, type Route, route } from "./route.ts";
import { upload } from "./upload.ts";

export const configRoutes: Route[] = [
  route({
    method: "POST",
    path: "/reload",
    alias: "/reload",
    summary: "Replace the rules",
    // The originals ignore a reload's query.
    query: laneQuery.loose(),
    takes: "Config",
    gives: json(api.reloaded),
    changes: true,
    handle(c, instance, { lane = DEFAULT_LANE }) {
      const change = upload(c, instance, lane);
      const read = (current: unknown): Promise<Draft> => current ? change.read() : Promise.reject(noSuchLane(lane));
      return answerChange(c, instance, { ...change, read });
    },
  }),
  route({
    method: "POST",
    path: "/validate",
    summary: "Check a config and change nothing",
    query: laneQuery,
    takes: "Config",
    gives: json(api.validated),
    handle: (c, instance, { lane = DEFAULT_LANE }) =>
      answerAsReload(c, instance, lane, async () => {
        const { admit, read } = upload(c, instance, lane);
        admit();
        const { config } = await read();
        const warnings = instance.reloadWarnings(config, lane, instance.lanes.default.config);
        return { warnings, rules: listRules(config).map(describeRule) };
      }),
  }),
  route({
    method: "GET",
    path: "/config",
    summary: "The rules in force, with their version as ETag",
    query: laneQuery,
    gives: json(api.currentConfig),
    handle(c, instance, { lane }) {
      const snapshot = snapshotOf(instance, lane);
      return c.json(currentConfig(instance, snapshot), 200, { etag: `"${snapshot.info.version}"` });
    },
  }),
  route({
    method: "GET",
    path: "/versions",
    summary: `The last ${HISTORY_LENGTH} versions`,
    query: laneQuery,
    gives: json(api.versions),
    async handle(c, instance, { lane }) {
      const history = await instance.store.history(snapshotOf(instance, lane).info);
      const versions = history.map(({ info: { version, at, source }, text }): api.Version => (
        { version, at: isoTime(at), source, yaml: asYaml(text) }
      ));
      return c.json({ versions });
    },
  }),
  route({
    method: "POST",
    path: "/versions/{n}/restore",
    summary: "Make an old version the newest",
    params: { n: z.int().min(1) },
    query: laneQuery,
    gives: json(api.reloaded),
    changes: true,
    handle: (c, instance, { lane = DEFAULT_LANE }) =>
      answerChange(c, instance, {
        lane,
        source: "restore",
        async read(current): Promise<Draft> {
          if (!current) throw noSuchLane(lane);
          const wanted = c.req.param("n");
          const stored = (await instance.store.history(current)).find(({ info }) => String(info.version) === wanted);
          if (!stored) throw new Refused(404, `there is no version ${show(wanted)} among the last ${HISTORY_LENGTH}`);
          return readConfig(stored.text, { lane: lane !== DEFAULT_LANE, objections: instance.policy.toUntrusted });
        },
      }),
  }),
];

export function currentConfig({ lanes, listener }: Instance, snapshot: Snapshot): api.CurrentConfig {
  const { info, config, text } = snapshot;
  return {
    version: info.version,
    epoch: info.epoch,
    source: info.source,
    seed: info.seed,
    config: JSON.parse(configAsJson(config)),
    yaml: asYaml(text),
    target: lanes.targetOf(snapshot),
    approximated: approximatedFaults(config, listener),
  };
}
