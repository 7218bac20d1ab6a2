import { symlinkSync } from "node:fs";
import { follow, withCommands } from "../../support/guides.ts";
import { ROOT } from "../../support/processes.ts";
import { test } from "../../support/world.ts";

test("the gRPC guide does what it shows", async (t) => {
  symlinkSync(`${ROOT}node_modules`, `${t.dir}/node_modules`);
  await follow(t, "grpc", { env: withCommands(t) });
}, { needs: ["node"] });
