import { Hono } from "hono";
import type { CurrentConfig, Version } from "../src/api.ts";
import { asYaml } from "../src/config/as_yaml.ts";
import { configAsJson, type Draft, readConfig } from "../src/config/read.ts";
import { listRules } from "../src/config/rule_list.ts";
import type { Instance } from "../src/instance.ts";
import { Refused } from "../src/refused.ts";
import { describeRule } from "../src/rules/describe.ts";
import { show } from "../src/schema/issue.ts";
import { DEFAULT_LANE, type Snapshot } from "../src/store/snapshot.ts";
import { HISTORY_LENGTH } from "../src/store/store.ts";
import { answerAsReload, change } from "./change.ts";
import { type Ctx, type Env, instant, laneQuery, noSuchLane, readQuery, snapshotOf } from "./support.ts";
import { uploadedConfig } from "./upload.ts";

export function configRoutes(instance: Instance): Hono<Env> {
  const app = new Hono<Env>();
  const laneOf = (c: Ctx): string => readQuery(c, laneQuery).lane ?? DEFAULT_LANE;

  app.post("/reload", (c) => {
    // The originals ignore a reload's query, so only `lane` is read.
    const lane = c.req.query("lane") === undefined ? DEFAULT_LANE : laneOf(c);
    return change(c, instance, lane, () => {
      const read = uploadedConfig(c, instance, lane);
      return { source: "http", read: (current) => current ? read() : Promise.reject(noSuchLane(lane)) };
    });
  });

  app.post("/validate", (c) => {
    const lane = laneOf(c);
    return answerAsReload(c, instance, lane, async () => {
      const { config } = await uploadedConfig(c, instance, lane)();
      return { warnings: instance.reloadWarnings(config), rules: listRules(config).map(describeRule) };
    });
  });

  app.get("/config", (c) => {
    const snapshot = snapshotOf(instance, laneOf(c));
    return c.json(currentConfig(instance, snapshot), 200, { etag: `"${snapshot.head.version}"` });
  });

  app.get("/versions", async (c) => {
    const history = await instance.store.history(snapshotOf(instance, laneOf(c)).head);
    const versions = history.map(({ head: { version, at, source }, text }): Version => (
      { version, at: instant(at), source, yaml: asYaml(text) }
    ));
    return c.json({ versions });
  });

  app.post("/versions/:n/restore", (c) => {
    const lane = laneOf(c);
    const wanted = c.req.param("n");
    return change(c, instance, lane, () => ({
      source: "restore",
      async read(current): Promise<Draft> {
        if (!current) throw noSuchLane(lane);
        const stored = (await instance.store.history(current)).find(({ head }) => String(head.version) === wanted);
        if (!stored) throw new Refused(404, `there is no version ${show(wanted)} among the last ${HISTORY_LENGTH}`);
        return readConfig(stored.text, { lane: lane !== DEFAULT_LANE, objections: instance.policy.toUntrusted });
      },
    }));
  });

  return app;
}

export function currentConfig(instance: Instance, snapshot: Snapshot): CurrentConfig {
  const { head, config, text, rules } = snapshot;
  return {
    version: head.version,
    seed: head.seed,
    config: JSON.parse(configAsJson(config)),
    yaml: asYaml(text),
    target: instance.rules.targetOf(snapshot),
    approximated: instance.approximated(rules.rules),
  };
}
