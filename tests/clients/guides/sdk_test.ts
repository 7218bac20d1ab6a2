import { symlinkSync } from "node:fs";
import { follow, withCommands } from "../../support/guides.ts";
import { ROOT } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { OFFLINE } from "../support.ts";

test("the SDK guide does what it shows", async (t) => {
  symlinkSync(`${ROOT}node_modules`, `${t.dir}/node_modules`);
  await follow(t, "sdk", { env: { ...OFFLINE, ...withCommands(t) } });
}, { needs: ["node"] });
