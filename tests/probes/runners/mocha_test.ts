import assert from "node:assert/strict";
import { until } from "../../support/clients.ts";
import { test } from "../../support/world.ts";
import { createProject, RELEASES } from "./project.ts";
import { checkScenario } from "./scenario.ts";

const [shop, other] = ["test/shop.test.mjs", "test/other.test.cjs"];

for (const release of RELEASES) {
  test(`mocha, ${release.name}: tests, phases, errors, selection and limits`, async (t) => {
    const command = ["mocha", "--forbid-only", "--check-leaks"];
    const { one } = await checkScenario(createProject(t, "mocha", release), { name: "mocha", command, shop, other });
    assert.equal(one.marked[0], "root hook");
  }, release);

  test(`mocha, ${release.name}: --parallel starts one worker for one test`, async (t) => {
    const id = `${shop} > is slow`;
    const run = await createProject(t, "mocha", release)
      .run(["mocha", "--parallel", "--jobs=3"], { select: [id], liftLimits: true });
    assert.deepEqual([run.code, run.results, run.isOver], [0, { [id]: "passed" }, true], run.output);
    assert.equal(run.events.filter(({ type }) => type === "process").length, 2);
  }, release);

  test(`mocha, ${release.name}: --watch says when a pass is over, and its shortcut ends`, async (t) => {
    const project = createProject(t, "mocha", release);
    const run = project.start(["mocha", "--watch", other]);
    await until(() => run.read().isOver, "the pass to end", 60_000);
    const { results, runners } = run.read();
    assert.deepEqual(results, { [`${other} > stands alone`]: "passed" });
    const none = await project.run(runners[0].shortcut, { select: ["elsewhere.js > a test"] });
    assert.deepEqual([none.code, none.results], [0, {}], none.output);
  }, release);
}
