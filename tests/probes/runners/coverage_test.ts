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

test("under nyc, a sweep and a rule get the source's own line, and any other run its coverage", async (t) => {
  const project = createProject(t, "mocha", NEWEST);
  const { url } = await t.upstream((response) => response.end("{}"));
  const get = `exports.get = async () => {\n  const url = "${url}";\n\n\n  return (await fetch(url)).json();\n};`;
  project.write("api.cjs", get);
  project.write("test/api.test.cjs", `it("gets", async () => void await require("../api.cjs").get());`);
  project.write("package.json", JSON.stringify({ nyc: { cache: false } }));
  const command = [
    "--",
    NEWEST.node,
    "node_modules/.bin/nyc",
    NEWEST.node,
    "node_modules/.bin/mocha",
    "test/api.test.cjs",
  ];
  const printed = async (args, when) => {
    project.write("chaos.yaml", JSON.stringify({ discover: true, global: [{ when, fail: { status: 503 } }] }));
    return (await t.cli([...args, ...command], { cwd: project.root })).output;
  };
  assert.match(await printed(["sweep", "--faults", "outage"]), /Bug 1: crash at api\.cjs:5/);
  assert.match(await printed(["run"], { site: "api.cjs:5" }), /1 failing/);
  const measured = await printed(["run"]);
  assert.match(measured, /api\.cjs +\| +100/);
  assert.doesNotMatch(measured, /api\.cjs:\d+(?![:\d])/);
}, NEWEST);
