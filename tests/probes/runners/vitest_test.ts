import assert from "node:assert/strict";
import { until } from "../../support/clients.ts";
import { test } from "../../support/world.ts";
import { createProject, NEWEST, RELEASES } from "./project.ts";
import { checkScenario } from "./scenario.ts";

const [shop, other] = ["shop.test.ts", "other.test.ts"];
const SNAPSHOTS = "__snapshots__/more.check.js.snap";
const HEADER = "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html";

const configure = (project, test) => project.write("vitest.config.mjs", `export default ${JSON.stringify({ test })};`);

for (const release of RELEASES) {
  test(`vitest, ${release.name}: tests, phases, errors, selection and limits`, async (t) => {
    const { one } = await checkScenario(createProject(t, "vitest", release), {
      name: "vitest",
      command: ["vitest", "run", "--pool=forks", "--reporter=tap-flat"],
      shop,
      other,
    });
    // The main process and one worker. vitest 5 also forks a watchdog, which may be ended before it has started.
    const processes = one.events.filter(({ type }) => type === "process").length;
    assert.ok(processes === 2 || processes === 3 && release === NEWEST, `${processes} processes`);
  }, release);

  test(`vitest, ${release.name}: fixtures and concurrent tests in threads, and nothing left behind`, async (t) => {
    const project = createProject(t, "vitest", release);
    const reporters = ["default", "junit"];
    configure(project, { include: ["*.check.js"], pool: "threads", reporters, outputFile: "junit.xml", watch: true });
    const snapshots = [HEADER, "exports[`gone 1`] = `1`;", 'exports[`has a snapshot 1`] = `"new"`;\n'].join("\n\n");
    project.write(SNAPSHOTS, snapshots);
    const select = ["has a fixture", "left", "right", "has a snapshot"].map((title) => `more.check.js > ${title}`);
    const { code, marks, output } = await project.run(["vitest", "--watch", "--update"], { select });
    assert.equal(code, 0, output);
    assert.deepEqual(marks.slice(0, 3).map(({ what, open }) => [what, open[select[0]]]), [
      ["till opens", "setup"],
      ["till 7", "body"],
      ["till closes", "teardown"],
    ]);
    assert.deepEqual(marks.slice(3).map(({ hint }) => hint), select.slice(1, 3));
    assert.deepEqual([project.read(SNAPSHOTS), project.has("junit.xml")], [snapshots, false]);
  }, release);
}

test("vitest: a file's tests count once in each project, also in a vm pool", async (t) => {
  const project = createProject(t, "vitest", NEWEST);
  const projects = ["forks", "vmThreads"].map((pool) => ({ test: { name: pool, pool, include: [other] } }));
  configure(project, { projects });
  const watching = project.start(["vitest", "--watch"]);
  await until(() => watching.read().isOver, "the pass to end", 60_000);
  const ids = ["forks", "vmThreads"].map((name) => `${other} > [${name}] > stands alone`);
  assert.deepEqual(Object.keys(watching.read().results).sort(), ids);
  const one = await project.run(["vitest", "run"], { select: [ids[1]] });
  assert.deepEqual([one.code, one.results, one.marked], [0, { [ids[1]]: "passed" }, ["other loaded"]]);
  const none = await project.run(["vitest", "run"], { select: ["elsewhere.js > a test"] });
  assert.deepEqual([none.code, none.marked], [0, []], none.output);
}, NEWEST);
