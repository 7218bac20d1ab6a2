import assert from "node:assert/strict";
import { ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { reportFile } from "../sweep/support.ts";
import { PYTHON, withPython } from "./python.ts";
import { cli, intercept, NODES, program } from "./support.ts";

test("a sweep of a pytest project that calls api.stripe.com finds its double charge, and nothing else", async (t) => {
  const up = await intercept(t, { stripe: "api.stripe.com" });
  const pytest = [PYTHON, "-m", "pytest", "-p", "no:cacheprovider", `${ROOT}tests/clients/shop`];
  const { code, output } = await cli(t, ["sweep", "--faults", "error,lost-answer", "--", ...pytest]);
  assert.equal(code, 3, output);
  const { trials } = JSON.parse(reportFile(t, "report.json"));
  assert.deepEqual(Object.fromEntries(trials.map(({ id, outcome }) => [id, outcome])), {
    "stripe GET /v1/customers/:id error": "survived",
    "stripe GET /v1/customers/:id lost-answer": "survived",
    "stripe POST /v1/customers error": "survived",
    "stripe POST /v1/customers lost-answer": "survived",
    "stripe POST /v1/payment_intents error": "survived",
    "stripe POST /v1/payment_intents lost-answer": "finding",
  });
  assert.match(output, /POST \/v1\/payment_intents.* is written twice when its answer is lost/);
  assert.deepEqual(new Set(up.seen.map(({ headers }) => headers.host)), new Set(["api.stripe.com"]));
}, withPython("pytest", "stripe"));

const onFreePort = {
  "Python": [[PYTHON, program("free_port.py")], withPython("ssl")],
  "Bun": [["bun", program("free_port.mjs")], { needs: ["bun"] }],
  ...Object.fromEntries(NODES.slice(1).map((node) => [node, [[node, program("free_port.mjs")]]])),
};

for (const [name, [command, options]] of Object.entries(onFreePort)) {
  test(`a mock that ${name} starts on a free port is swept by its host's name`, async (t) => {
    const flags = ["--intercept", "127.0.0.1", "--faults", "lost-answer"];
    const { code, output } = await cli(t, ["sweep", ...flags, "--", ...command]);
    assert.equal(code, 3, output);
    assert.match(output, /1 bug in 1 trial.\n 1. .*127.0.0.1 POST \/orders is written twice/);
  }, options);
}
