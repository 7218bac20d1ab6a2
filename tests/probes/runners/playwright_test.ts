import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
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

  test(`Playwright, ${release.name}: each browser that cannot be followed gets a note`, async (t) => {
    const project = createProject(t, "playwright", release);
    // The note comes before the browser has to answer, so none needs to be installed.
    const launchOptions = { executablePath: "/usr/bin/false" };
    const server = createServer((socket) => socket.on("error", () => {}).resume().end());
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.defer(() => new Promise((resolve) => server.close(resolve)));
    const projects = [
      { browserName: "firefox", launchOptions },
      { browserName: "webkit", launchOptions },
      { connectOptions: { wsEndpoint: `ws://127.0.0.1:${server.address().port}` } },
      { launchOptions },
    ].map((use, i) => ({ name: `browser ${i}`, testMatch: "page.check.js", use }));
    projects.push({ name: "electron", testMatch: "app.check.js" });
    project.write("playwright.config.js", `module.exports = ${JSON.stringify({ projects, workers: 1 })};`);
    project.write("page.check.js", 'require("@playwright/test").test("opens", ({ page }) => {});');
    project.write(
      "app.check.js",
      `const { _electron, test } = require("@playwright/test");
      test("opens", () => _electron.launch(${JSON.stringify(launchOptions)}));`,
    );
    const { notes, output } = await project.run(["playwright", "test"]);
    const topics = notes.flatMap((note) => /Firefox and WebKit|connectOptions|Electron/.exec(note) ?? []);
    assert.deepEqual(topics, ["Firefox and WebKit", "Firefox and WebKit", "connectOptions", "Electron"], output);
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
