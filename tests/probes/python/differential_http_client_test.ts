import { test } from "../../support/world.ts";
import { assertSameThroughProbe } from "../differential.ts";
import { ENV, PROJECT, PYTHON, withPython } from "./support.ts";

test("the probe is invisible to the clients on http.client", (t) =>
  assertSameThroughProbe(t, {
    command: [PYTHON, `${PROJECT}/differential.py`],
    clients: ["http-client", "urllib", "urllib3", "requests", "botocore", "httplib2"],
    warmUp: true,
    env: ENV,
  }), withPython("requests", "botocore", "httplib2"));
