import { follow, withCommands } from "../../support/guides.ts";
import { test } from "../../support/world.ts";
import { PYTHON, withPython } from "../python.ts";

test("the pytest guide does what it shows", async (t) => {
  await follow(t, "pytest", { env: withCommands(t, { pytest: [PYTHON, "-m", "pytest"] }) });
}, withPython("pytest"));
