import { follow, withCommands } from "../../support/guides.ts";
import { test } from "../../support/world.ts";

test("the Go guide does what it shows", async (t) => {
  await follow(t, "go", { env: { ...withCommands(t), GOTOOLCHAIN: "local" } });
}, { needs: ["go"] });
