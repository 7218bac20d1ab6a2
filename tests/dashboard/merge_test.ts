import assert from "node:assert/strict";
import fc from "fast-check";
import * as edits from "../../dashboard/config/edits.ts";
import { merge } from "../../dashboard/config/merge.ts";
import { mergeLines } from "../../dashboard/config/merge_lines.ts";
import { changesInWords } from "../../dashboard/config/summary.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { read } from "../support/markdown.ts";
import { AWKWARD, meaning, rulesOf, setOn } from "./configs.ts";

const SHIPPED = read("chaos.yaml");
const add = (text, route, value) => edits.withRule(text, undefined, route, value);
const global = (...rules) => `target: demo\nglobal:\n${rules.map((rule) => `  - ${rule}\n`).join("")}`;

/** Gives what was asked about, and the result of answering `side` to it all. */
function answered(base, mine, theirs, side) {
  const { questions, text } = merge(base, mine, theirs);
  assert.equal(text === undefined, questions.length > 0);
  const answers = Object.fromEntries(questions.map(({ id }) => [id, side]));
  return { asked: questions.map(({ about }) => about), text: merge(base, mine, theirs, answers).text };
}

Deno.test("a merged rule stays on its route, and a switch on its rule", () => {
  const mine = add(SHIPPED, "GET /events", { name: "mine", latency: 5 }).replace("- name: mine", "# Why.\n    $&");
  const theirs = add(SHIPPED, "GET /users", { name: "theirs", hang: {} });
  const { text } = merge(SHIPPED, mine, theirs);
  assert.deepEqual(meaning(text).slice(-2).map(({ route, name }) => [route, name]), [
    ["GET /events", "mine"],
    ["GET /users", "theirs"],
  ]);
  assert.match(text, /# Why.\n +- name: mine/);

  const off = setOn(SHIPPED, rulesOf(SHIPPED).at(-1), "enabled", false);
  for (const sides of [[off, mine], [mine, off]]) {
    const rules = meaning(merge(SHIPPED, ...sides).text);
    assert.deepEqual(rules.filter(({ enabled }) => enabled === false).map(({ name }) => name), ["broken stream"]);
  }
});

Deno.test("a merge asks about what both sides changed, and where it cannot tell which rule is which", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => `{ name: ${name}, latency: 1 }`);
  const cases = [
    [global(a), global(a.replace("1", "2")), global(a.replace("1", "3")), "the rule “a”"],
    [global(a, b), global(b), global(a.replace("1", "3"), b), "the rule “a”"],
    [global(a), global(a, b), global(a, b.replace("1", "2")), "the rule “b”"],
    [global("latency: 1"), global("{ latency: 1, enabled: false }"), global("hang"), "the rule “Latency”"],
    [global(a, b, c), global(b, a, c), global(a, c, b), "the order of the rules for every request"],
    [global(a), `${global(a)}seed: 1\n`, `seed: 2\n${global(a)}`, "seed"],
  ];
  for (const [base, mine, theirs, about] of cases) {
    for (const [side, wanted] of Object.entries({ mine, theirs })) {
      const { asked, text } = answered(base, mine, theirs, side);
      assert.deepEqual([asked, readConfig(text).config], [[about], readConfig(wanted).config]);
    }
  }
});

Deno.test("a merge joins changes to one rule, and adds nothing twice", () => {
  const base = global("{ name: a, failNth: { n: 2 } }");
  const both = merge(base, base.replace("n: 2", "n: 3"), base.replace("} }", "}, enabled: false }"));
  assert.deepEqual(meaning(both.text), meaning(global("{ name: a, failNth: { n: 3 }, enabled: false }")));
  const twice = merge(base, `seed: 1\n${base}  - cors\n# Last.\n`, `${base}  - hang\n  - cors\nseed: 1\n`).text;
  assert.deepEqual([meaning(twice).length, readConfig(twice).config.seed, twice.includes("# Last.")], [3, 1, true]);
});

Deno.test("a draft that a merge would lose part of is not merged", () => {
  const base = global("cors");
  for (
    const mine of ["global: [", `${base}global: [hang]\n`, "- hang\n", `${base}routes: { get /a: [], GET /a: [] }`]
  ) {
    const { text, failure } = merge(base, mine, `${base}seed: 1\n`);
    assert.deepEqual([text, /YAML tab first/.test(failure.message)], [undefined, true]);
  }
});

Deno.test("merging edits of different rules gives what making both in turn does", () => {
  const nth = (text, name) => rulesOf(text).find(({ value }) => value.name === name);
  const kinds = [
    (text, rule) => setOn(text, rule, "enabled", false),
    (text, rule) => setOn(text, rule, "when", { every: 2 }),
    (text, rule) => edits.withoutRule(text, rule),
    (text, rule, to) => edits.withRule(text, rule, to, rule.value),
    (text, rule, to) => add(text, to, { name: `new ${rule.value.name}`, cors: {} }),
    (text, rule) => edits.withRuleMoved(text, rule, -1),
    (text, rule) => edits.withSetting(text, `x-${rule.value.name}`, { n: 1 }),
  ];
  const named = (text) => rulesOf(text).reduce((all, _, i) => setOn(all, rulesOf(all)[i], "name", `r${i}`), text);
  const bases = [SHIPPED, ...Object.values(AWKWARD)].map(named);
  const edit = fc.tuple(fc.constantFrom(...kinds), fc.constantFrom(null, "/a", "/b", "/new", "GET /events"));
  const sorted = (text) => meaning(text).toSorted((a, b) => a.name < b.name ? -1 : 1);
  fc.assert(
    fc.property(fc.constantFrom(...bases), fc.nat(), fc.nat(), edit, edit, (base, i, step, first, second) => {
      const { length } = rulesOf(base);
      const [mine, theirs] = [[first, i], [second, i + 1 + step % (length - 1)]]
        .map(([[kind, to], n]) => (text) => kind(text, nth(text, `r${n % length}`), to));
      const { asked, text } = answered(base, mine(base), theirs(base), "mine");
      assert.deepEqual(asked.filter((about) => !about.startsWith("the order")), []);
      assert.deepEqual(sorted(text), sorted(mine(theirs(base))), text);
    }),
    { seed: 17, numRuns: 80 },
  );
});

Deno.test("edits of unnamed rules that share anchors are merged too", () => {
  for (const base of Object.values(AWKWARD)) {
    for (const rule of rulesOf(base)) {
      const [mine, theirs] = [setOn(base, rule, "enabled", false), add(base, rule.route, { throttle: { rate: 9 } })];
      assert.deepEqual(meaning(merge(base, mine, theirs).text), meaning(setOn(theirs, rule, "enabled", false)));
      assert.deepEqual(meaning(merge(base, theirs, mine).text), meaning(setOn(theirs, rule, "enabled", false)));
    }
  }
});

Deno.test("lines are joined unless both sides changed the same one", () => {
  assert.equal(mergeLines("a\nb\nc", "A\nb\nc", "a\nb\nC\nd"), "A\nb\nC\nd");
  assert.equal(mergeLines("a\nb", "a\nB", "a\nB"), "a\nB");
  assert.equal(mergeLines("a\nb", "a\nmine", "a\ntheirs"), undefined);
  assert.equal(mergeLines("a\nb\nc", "a", "a\nb\nC"), undefined);
});

Deno.test("a change is put into words", () => {
  const [lag, users] = rulesOf(SHIPPED);
  const words = (text) => changesInWords(SHIPPED, text).join("; ");
  assert.equal(words(`${SHIPPED}# Only this.\n`), "");
  assert.equal(words(`enabled: false\n${edits.withoutRule(SHIPPED, lag)}`), "Chaos off; “network lag” deleted");
  assert.equal(
    words(add(setOn(SHIPPED, users, "enabled", false), "/a", { hang: {} })),
    "“flaky users” off; “Hang” added",
  );
  assert.equal(
    words(SHIPPED.replace("every: 3", "every: 4").replace(": demo", ": x")),
    "Target changed; “flaky users” changed",
  );
  assert.equal(words(edits.withRouteMoved(SHIPPED, users.route, 1)), "Order changed");
  assert.equal(words(edits.withRule(SHIPPED, lag, "/a", lag.value)), "“network lag” moved to /a");
});
