import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { createProject, NEWEST } from "./project.ts";

for (const tool of ["c8", "nyc"]) {
  test(`under ${tool} and npm, a trial leaves the report alone and meets no threshold`, async (t) => {
    const project = createProject(t, "mocha", NEWEST);
    const script = `${tool} --reporter=lcovonly --check-coverage --lines=100 mocha test/other.test.cjs`;
    project.write("package.json", JSON.stringify({ scripts: { test: script }, nyc: { cache: false } }));
    const id = "test/other.test.cjs > stands alone";
    const whole = await project.run(["npm", "test"]);
    assert.deepEqual([whole.code, whole.results], [1, { [id]: "passed" }], whole.output);
    assert.match(project.read("coverage/lcov.info"), /mark\.cjs/);
    project.write("coverage/lcov.info", "the user's");
    for (const command of [["npm", "test"], whole.runners[0].shortcut]) {
      const one = await project.run(command, { select: [id] });
      assert.deepEqual([one.code, one.results], [0, { [id]: "passed" }], one.output);
      assert.equal(project.read("coverage/lcov.info"), "the user's");
    }
  }, NEWEST);
}
