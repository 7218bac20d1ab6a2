import { follow, withCommands } from "../../support/guides.ts";
import { test } from "../../support/world.ts";
import { OFFLINE } from "../support.ts";

test("the guide to sweeping with the network off does what it shows", async (t) => {
  await follow(t, "offline", { env: { ...OFFLINE, ...withCommands(t) } });
}, { needs: ["node"] });
