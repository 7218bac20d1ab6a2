import assert from "node:assert/strict";
import { until } from "../../support/clients.ts";
import { test } from "../../support/world.ts";
import { createProject, NEWEST, RELEASES } from "./project.ts";
import { checkScenario } from "./scenario.ts";

const [shop, other] = ["shop.test.js", "other.test.js"];
const SNAPSHOTS = "__snapshots__/more.check.mjs.snap";

for (const release of RELEASES) {
  test(`jest, ${release.name}: tests, phases, errors, selection and limits`, async (t) => {
    const { one } = await checkScenario(createProject(t, "jest", release), {
      name: "jest",
      command: ["jest", "--maxWorkers=2", "--no-cache"],
      shop,
      other,
      differs: { "is flaky": undefined },
      mask: (output) => output.replace(/^Time:.*| \(\)/gm, ""),
    });
    assert.equal(one.events.filter(({ type }) => type === "process").length, 1);
  }, release);

  test(`jest, ${release.name}: ES modules, concurrent tests, retries, and nothing left behind`, async (t) => {
    const project = createProject(t, "jest", release);
    const command = ["node", "--experimental-vm-modules", "node_modules/jest/bin/jest.js", "--testRegex=check.mjs$"];
    await project.alone([...command, "--testNamePattern=snapshot"]);
    const snapshots = project.read(SNAPSHOTS) + "\nexports[`gone 1`] = `1`;\n";
    project.write(SNAPSHOTS, snapshots);
    const select = ["left", "right", "is tried again"].map((title) => `more.check.mjs > ${title}`);
    const { marks, tests } = await project.run(command, { select, liftLimits: true });
    assert.deepEqual(marks.map(({ what, hint }) => hint ?? what), [select[0], select[1], "attempt"]);
    assert.deepEqual([marks[0].open[select[0]], tests[select[2]].error.isAssertion], ["body", true]);
    const snapped = await project.run([...command, "-u"], { select: ["more.check.mjs > has a snapshot"] });
    assert.deepEqual([snapped.code, project.read(SNAPSHOTS)], [0, snapshots], snapped.output);
  }, release);
}

test("jest: watch mode says when a pass is over, and a trial neither watches nor measures coverage", async (t) => {
  const project = createProject(t, "jest", NEWEST);
  const watching = project.start(["jest", "--watchAll", "other"]);
  await until(() => watching.read().isOver, "the pass to end", 60_000);
  const id = `${other} > stands alone`;
  assert.deepEqual(watching.read().results, { [id]: "passed" });
  const command = ["jest", "--watchAll", "--coverage", '--coverageThreshold={"global":{"lines":101}}'];
  for (const select of [[id], ["elsewhere.js > a test"]]) {
    const { code, output } = await project.run(command, { select });
    assert.deepEqual([code, project.has("coverage")], [0, false], output);
  }
}, NEWEST);
