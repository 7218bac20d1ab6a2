import { symlinkSync } from "node:fs";
import { follow, withCommands } from "../../support/guides.ts";
import { test } from "../../support/world.ts";
import { NEEDS, NODE_MODULES, PASSWORD, startDatabases } from "../databases/servers.ts";

test("the guide to Postgres and Redis does what it shows", async (t) => {
  const { postgres, redis } = await startDatabases(t);
  symlinkSync(NODE_MODULES, `${t.dir}/node_modules`);
  const env = { ...withCommands(t), PGPASSWORD: PASSWORD };
  await follow(t, "databases", { env, ports: { 5432: postgres, 6379: redis } });
}, NEEDS);
