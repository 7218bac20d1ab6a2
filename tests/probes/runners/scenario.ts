// Each runner's project has the same tests, so the same is asked of every runner.
import assert from "node:assert/strict";
import { join } from "node:path";

/** Leaves out times, and the order of files. */
const steady = (output) => output.replace(/\d[\d.:]*\s?(ms|s\b)|duration_ms:? [\d.]+|\d+:\d+:\d+|\s\(\d+ms\)/g, "");

/**
 * `shop` and `other` are the two files. `differs` has the results that are the runner's own, where `undefined` is a test
 * that it never mentions.
 */
export async function checkScenario(project, { name, command, shop, other, differs, mask = (text) => text }) {
  const id = (title) => `${shop} > ${title}`;
  const whole = await project.run(command);
  const expected = {
    "cart > adds": "passed",
    "cart > adds #2": "passed",
    "asserts": "failed",
    "throws": "failed",
    "is skipped": "skipped",
    "is slow": "failed",
    "is flaky": "passed",
    "closed > never runs": "failed",
    ...differs,
  };
  const results = Object.entries(expected).filter(([, result]) => result).map(([title, result]) => [id(title), result]);
  const all = { ...Object.fromEntries(results), [`${other} > stands alone`]: "passed" };
  assert.deepEqual(whole.results, all, whole.output);
  assert.equal(whole.tests[id("asserts")].file, join(project.root, shop));
  assert.deepEqual([...new Set(whole.runners.map((runner) => runner.name))], [name]);
  assert.deepEqual(whole.notes, []);
  assert.ok(whole.isOver);
  checkErrors(project, whole.tests, shop);

  const alone = await project.alone(command);
  const linesOf = ({ output }) =>
    mask(steady(output)).split("\n").map((line) => line.trimEnd())
      // Following a call across its awaits adds a frame to the stack of a timer.
      .filter((line) => line !== "" && !line.includes("node:internal/async_hooks")).sort();
  assert.deepEqual(linesOf(whole), linesOf(alone));
  assert.equal(whole.code, alone.code);

  const second = id("cart > adds #2");
  const one = await project.run(command, { select: [second] });
  assert.deepEqual([one.code, one.results], [0, { [second]: "passed" }], one.output);
  const phases = one.marks.filter(({ what }) => what !== "root hook").map(({ what, open }) => [what, open[second]]);
  assert.deepEqual(phases.map(([what]) => what), ["before all", "before each", "second", "after each", "after all"]);
  assert.deepEqual(phases.slice(1, 4).map(([, phase]) => phase), ["setup", "body", "teardown"]);
  assert.ok(phases[0][1] !== "body" && phases[4][1] !== "body");

  // Playwright starts a new process after a failure, so a repeat there could show nothing.
  if (name !== "playwright") {
    const twice = (test) => project.run(shortcutOf(whole, test), { select: [test], repeat: 2, liftLimits: true });
    const [passing, flaky] = [await twice(second), expected["is flaky"] && await twice(id("is flaky"))];
    assert.deepEqual(passing.results, { [second]: "passed", [`${second} (run 2)`]: "passed" }, passing.output);
    assert.equal(passing.marked.filter((what) => what === "before each").length, 2);
    if (flaky) assert.deepEqual(Object.values(flaky.results), ["failed", "passed"], flaky.output);
    assert.notEqual(whole.tests[id("asserts")].error.actual, undefined);
  }

  const limited = [id("is slow"), ...expected["is flaky"] ? [id("is flaky")] : []];
  const lifted = await project.run(shortcutOf(whole, id("is slow")), { select: limited, liftLimits: true });
  assert.deepEqual(limited.map((test) => lifted.results[test]), ["passed", "failed"].slice(0, limited.length));
  assert.deepEqual(Object.keys(lifted.results).sort(), limited.sort(), lifted.output);
  return { whole, one, lifted };
}

export function checkErrors(project, tests, shop) {
  const lineOf = (file, text) => project.read(file).split("\n").findIndex((line) => line.includes(text)) + 1;
  const hasFrame = ({ frames }, file, text) =>
    frames.some((frame) => frame.file === join(project.root, file) && frame.line === lineOf(file, text));
  const [asserts, throws] = [tests[`${shop} > asserts`].error, tests[`${shop} > throws`].error];
  assert.ok(asserts.isAssertion && hasFrame(asserts, shop, '"asserts"'), JSON.stringify(asserts));
  assert.deepEqual([throws.type, throws.message, throws.isAssertion], ["TypeError", "no total", false]);
  assert.deepEqual(throws.causes.map(({ type, message }) => [type, message]), [["RangeError", "no price"]]);
  assert.ok(hasFrame(throws, "mark.cjs", "no total") && hasFrame(throws, shop, '"throws"'), JSON.stringify(throws));
  const closed = tests[`${shop} > closed > never runs`];
  if (closed) assert.equal(closed.error.message, "no total");
}

/** That of the test's own process, or else of the first runner. */
export function shortcutOf({ events, runners }, id) {
  const { pid } = events.find(({ test }) => test === id);
  return (runners.find((runner) => runner.pid === pid) ?? runners[0]).shortcut;
}
