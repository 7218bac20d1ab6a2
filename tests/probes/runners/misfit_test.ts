import assert from "node:assert/strict";
import { describeError } from "../../../src/run/probes/node/runners/test_error.ts";
import { test } from "../../support/world.ts";
import { createProject } from "./project.ts";

const STRANGERS = {
  mocha: "mocha/lib/mocha.js",
  vitest: "vitest/vitest.mjs",
  jest: "jest-config/build/index.js",
  Playwright: "playwright/lib/program.js",
};

for (const [name, file] of Object.entries(STRANGERS)) {
  test(`a release of ${name} that the probe does not fit runs as it would, with a note and no runner`, async (t) => {
    const project = createProject(t, "node_test");
    project.write(`node_modules/${file}`, 'console.log("ran");');
    const { code, output, runners, notes } = await project.run(["node", `node_modules/${file}`, "test"]);
    assert.deepEqual([code, output, runners, notes.length], [0, "ran\n", [], 1]);
    assert.match(notes[0], new RegExp(`release of ${name} `));
  }, { needs: ["node"] });
}

test("an old jest, which reads its config with no promise, runs as it would", async (t) => {
  const project = createProject(t, "node_test");
  project.write(
    `node_modules/${STRANGERS.jest}`,
    'exports.readConfigs = () => ({ configs: [{ testRunner: "jasmine" }] });',
  );
  project.write(
    "jest.cjs",
    `console.log(require("./node_modules/${STRANGERS.jest}").readConfigs().configs[0].testRunner);`,
  );
  const { code, output, runners, notes } = await project.run(["node", "jest.cjs"]);
  assert.deepEqual([code, output, runners], [0, "jasmine\n", []]);
  assert.match(notes[0], /only under jest-circus/);
}, { needs: ["node"] });

test("a plain script under node --test gets a note", async (t) => {
  const { code, notes } = await createProject(t, "node_test").run(["node", "--test", "mark.cjs", "other.test.cjs"]);
  assert.deepEqual([code, notes.map((note) => note.split(" with ")[0])], [0, ["mark.cjs declares no test"]]);
}, { needs: ["node"] });

test("whatever a test throws is described", () => {
  class PaymentError extends Error {}
  const circular = new PaymentError("declined", { cause: new AggregateError([new RangeError("a")], "all") });
  circular.cause.cause = circular;
  const { type, causes } = describeError(circular);
  assert.deepEqual([type, causes.map(({ message }) => message)], ["PaymentError", ["all", "a"]]);
  assert.deepEqual([undefined, "text", { a: 1 }].map((thrown) => describeError(thrown).message), [
    "undefined",
    "text",
    "{ a: 1 }",
  ]);
  const stack = "Error: expected 200\n    at Test._assertStatus (/app/node_modules/supertest/lib/test.js:1:1)";
  assert.ok(describeError({ message: "expected 200", stack }).isAssertion);
});
