import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { createProject, RELEASES } from "./project.ts";
import { checkErrors, shortcutOf } from "./scenario.ts";

const shop = "test/shop.test.mjs";
const [adds, asserts, throws, slow] = ["adds", "asserts", "throws", "is slow"].map((title) => `${shop} > ${title}`);

for (const release of RELEASES) {
  test(`AVA, ${release.name}: tests, phases, errors, selection and limits`, async (t) => {
    const project = createProject(t, "ava", release);
    const whole = await project.run(["ava"]);
    assert.deepEqual(whole.results, {
      ...{ [adds]: "passed", [asserts]: "failed", [throws]: "failed", [slow]: "failed" },
      "test/other.test.mjs > stands alone": "passed",
    }, whole.output);
    assert.deepEqual([whole.runners.map(({ name }) => name), whole.notes, whole.isOver], [["ava"], [], true]);
    assert.equal(whole.marks.find(({ what }) => what === "body").hint, adds);
    checkErrors(project, whole.tests, shop);
    const { actual, expected } = whole.tests[asserts].error;
    assert.deepEqual([actual, expected].map((side) => side.replace(/\s/g, "")), ["{total:1,}", "{total:2,}"]);

    const shortcut = shortcutOf(whole, adds);
    const one = await project.run(["ava", "--no-worker-threads"], { select: [adds] });
    assert.deepEqual([one.code, one.results], [0, { [adds]: "passed" }], one.output);
    assert.deepEqual(one.marks.map(({ what, open }) => `${what}: ${open[adds]}`), [
      "before all: undefined",
      "before each: setup",
      "body: body",
      "after each: teardown",
      "after all: undefined",
    ]);

    const twice = await project.run(shortcut, { select: [slow], repeat: 2, liftLimits: true });
    assert.deepEqual(twice.results, { [slow]: "passed", [`${slow} (run 2)`]: "passed" }, twice.output);
  }, release);
}
