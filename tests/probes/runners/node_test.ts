import assert from "node:assert/strict";
import { until } from "../../support/clients.ts";
import { test } from "../../support/world.ts";
import { createProject, NEWEST, NODES } from "./project.ts";
import { checkScenario, shortcutOf } from "./scenario.ts";

const needs = ["node"];

for (const node of NODES) {
  test(`node:test on ${node}: tests, phases, errors, selection and limits`, async (t) => {
    const { lifted } = await checkScenario(createProject(t, "node_test", { node }), {
      name: "node:test",
      command: ["node", "--test", "--test-reporter=tap"],
      shop: "shop.test.mjs",
      other: "other.test.cjs",
      differs: { "is flaky": undefined },
    });
    assert.equal(lifted.events.filter(({ type }) => type === "process").length, 1);
  }, { needs });

  test(`node:test on ${node}: subtests and concurrent tests, in a file that is run directly`, async (t) => {
    const project = createProject(t, "node_test", { node });
    const [outer, one, two] = ["outer", "outer > one", "outer > two"].map((title) => `nested.mjs > ${title}`);
    const whole = await project.run(["node", "nested.mjs"]);
    const mark = (wanted) => whole.marks.find(({ what }) => what === wanted);
    assert.equal(whole.tests[two].parent, outer);
    assert.deepEqual(mark("two").open, { [outer]: "body", [two]: "body" });
    assert.deepEqual([mark("outer").open, mark("outer's hook").open], [{ [outer]: "body" }, { [outer]: "teardown" }]);
    for (const side of ["left", "right"]) assert.equal(mark(side).hint, `nested.mjs > together > ${side}`);
    assert.deepEqual([whole.code, whole.results["nested.mjs > to do"]], [0, "skipped"]);

    const shortcut = shortcutOf(whole, two);
    const inner = await project.run(shortcut, { select: [two] });
    assert.deepEqual([inner.code, inner.results], [0, { [outer]: "passed", [two]: "passed" }]);
    assert.deepEqual(Object.keys((await project.run(shortcut, { select: [outer] })).results), [outer, one, two]);
  }, { needs });
}

test("node:test with all files in one process, and a coverage threshold", async (t) => {
  const project = createProject(t, "node_test", NEWEST);
  const command = [
    "node",
    "--test",
    "--test-isolation=none",
    "--experimental-test-coverage",
    "--test-coverage-lines=100",
  ];
  const id = "shop.test.mjs > cart > adds";
  const { code, results, isOver, output } = await project.run(command, { select: [id] });
  assert.deepEqual([code, results, isOver], [0, { [id]: "passed" }, true], output);
}, NEWEST);

test("node:test in watch mode says when a pass is over", async (t) => {
  const run = createProject(t, "node_test", NEWEST).start(["node", "--test", "--watch", "other.test.cjs"]);
  await until(() => run.read().isOver, "the pass to end", 60_000);
  assert.deepEqual(run.read().results, { "other.test.cjs > stands alone": "passed" });
}, NEWEST);
