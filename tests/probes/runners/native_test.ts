import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { createProject } from "./project.ts";
import { checkErrors } from "./scenario.ts";

const RUNNERS = [
  { name: "bun", shop: "shop.test.ts", command: ["bun", "test", "--reporter=junit", "--reporter-outfile=junit.xml"] },
  { name: "deno", shop: "shop.test.js", command: ["deno", "test", "-A", "--junit-path=junit.xml"] },
];

for (const { name, shop, command } of RUNNERS) {
  test(`${name} test: tests, errors, locations, selection and limits`, async (t) => {
    const project = createProject(t, name);
    const id = (title) => `${shop} > ${title}`;
    const locations = () => project.read("junit.xml").match(/<testcase name="[^"]*"|\bline="\d+"/g);
    const alone = await project.alone(command);
    const own = locations();
    const whole = await project.run(command);
    assert.deepEqual([whole.code, locations(), whole.isOver], [alone.code, own, true], whole.output);
    const titles = ["cart > adds", "cart > adds #2", "asserts", "throws", "counts %d", "counts %d #2"];
    assert.deepEqual(titles.map((title) => whole.results[id(title)]), [
      "passed",
      "passed",
      "failed",
      "failed",
      "passed",
      "passed",
    ]);
    assert.equal(whole.results[id("is slow")], "failed");
    checkErrors(project, whole.tests, shop);

    const select = ["cart > adds #2", "is slow", "counts %d #2"].map(id);
    const some = await project.run(command, { select, liftLimits: true });
    assert.deepEqual(
      [some.code, select.map((test) => some.results[test])],
      [0, select.map(() => "passed")],
      some.output,
    );
    assert.deepEqual(some.marks.filter(({ open }) => Object.keys(open).length > 0).map(({ what }) => what), [
      "second",
      "row 2",
    ]);
    assert.ok(some.marked.includes("before each") && !some.marked.includes("first") && !some.marked.includes("row 1"));
  }, { needs: name === "bun" ? ["bun"] : [] });

  test(`a ${name} program that is not a test has no runner`, async (t) => {
    const project = createProject(t, name);
    const { code, events, output } = await project.run([
      command[0],
      "run",
      ...name === "deno" ? ["-A"] : [],
      "mark.cjs",
    ]);
    assert.deepEqual([code, output, events.map(({ type }) => type)], [0, "", ["process"]]);
  }, { needs: name === "bun" ? ["bun"] : [] });
}

test("deno test with no permissions runs as it would, and is not followed", async (t) => {
  const project = createProject(t, "deno");
  project.write("plain.test.js", 'Deno.test("passes", () => {});');
  const { code, events, output } = await project.run(["deno", "test", "plain.test.js"]);
  assert.deepEqual([code, events], [0, []], output);
});
