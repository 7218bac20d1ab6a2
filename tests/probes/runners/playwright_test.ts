import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { createProject, RELEASES } from "./project.ts";
import { checkScenario } from "./scenario.ts";

for (const release of RELEASES) {
  test(`Playwright, ${release.name}: tests, phases, errors, selection and limits`, async (t) => {
    await checkScenario(createProject(t, "playwright", release), {
      name: "playwright",
      command: ["playwright", "test", "--reporter=line", "--workers=1"],
      shop: "shop.test.ts",
      other: "other.test.ts",
      differs: { "is flaky": undefined, "closed > never runs": undefined },
      mask: (output) => output.replace(/\(node:\d+\)/g, ""),
    });
  }, release);

  test(`Playwright, ${release.name}: fixtures, projects and retries, and nothing left behind`, async (t) => {
    const project = createProject(t, "playwright", release);
    const projects = [
      { name: "log in", testMatch: "other.test.ts" },
      ...["wide", "narrow"].map((name) => ({ name, testMatch: "*.check.ts", dependencies: ["log in"] })),
    ];
    project.write("playwright.config.js", `module.exports = ${JSON.stringify({ projects, reporter: "html" })};`);
    const id = "more.check.ts > [narrow] > has a fixture";
    const { results, marks, output } = await project.run(["playwright", "test"], { select: [id], liftLimits: true });
    assert.deepEqual(results, { [id]: "failed" }, output);
    assert.match(output, /\[log in\].*stands alone/);
    assert.deepEqual(marks.filter(({ what }) => what !== "other loaded").map(({ what, open }) => [what, open[id]]), [
      ["till opens", "setup"],
      ["till 7", "body"],
      ["till closes", "teardown"],
    ]);
    assert.deepEqual([project.has("playwright-report"), project.has("test-results")], [false, false]);
  }, release);
}

test("Playwright is followed in a release that loads its globals late", async (t) => {
  const project = createProject(t, "playwright");
  const globals = "exports.setCurrentTestInfo = exports.setCurrentlyLoadingFileSuite = () => {};";
  project.write("node_modules/playwright/lib/common/globals.js", globals);
  project.write("node_modules/playwright/lib/program.js", "");
  project.write("cli.cjs", 'require("playwright/lib/program");');
  const { runners, notes } = await project.run(["node", "cli.cjs", "test"]);
  assert.deepEqual([runners.map(({ name }) => name), notes], [["playwright"], []]);
}, { needs: ["node"] });
