import assert from "node:assert/strict";
import { parse } from "yaml";
import * as edits from "../../dashboard/config/edits.ts";
import { merge } from "../../dashboard/config/merge.ts";
import { outline } from "../../dashboard/config/outline.ts";
import { withMember } from "../../dashboard/config/values.ts";
import { plainJsonSchema } from "../../src/config/json_schema.ts";
import { PRESETS } from "../../src/config/presets.ts";
import { readConfig } from "../../src/config/read.ts";
import { whenSchema } from "../../src/conditions/list.ts";
import { allFaults } from "../../src/faults/list.ts";

const catalog = {
  faults: [...allFaults().values()].map(({ name, options }) => ({ name, schema: plainJsonSchema(options) })),
  when: plainJsonSchema(whenSchema),
};

const rulesOf = (text) => outline(text, catalog).flatMap(({ rules }) => rules);
const setOn = (text, rule, key, value) => edits.withRule(text, rule, rule.route, withMember(rule.value, key, value));

/** The rules as the proxy reads them, each with its route. */
function meaning(text) {
  const { global, routes } = readConfig(text).config;
  return [[null, global], ...Object.entries(routes)].flatMap(([route, list]) =>
    list.map((rule) => ({ route, ...rule }))
  );
}

const PLAIN = `# Top.
target: demo    # spaced

global:
  # First.
  - latency: 100   # short
  # Second.
  - Fail_Randomly: {Rate: 10%}
`;

const AWKWARD = {
  plain: PLAIN,
  crlf: PLAIN.replaceAll("\n", "\r\n"),
  bare: "target: demo\nGLOBAL:\n- dropConnection\n- cors:\nRoutes:\n  get  /a: hang\n  /b: [{latency: 5}]\n",
  flow: '{target: demo, global: [{latency: 1}, {fail: {}}], routes: {"/a": [cors]}}',
  anchors: `target: demo
x-base: &base { when: { first: 1 }, latency: 5 }
global: &all
  - &slow { latency: &ms 100 }
  - *slow
  - <<: *base
    hang: *ms
routes:
  /a: *all
  /b: [*slow, *base]
`,
  merged: "x-a: &a\n  global: [cors, hang]\n  routes: { /a: [cors] }\n<<: *a\ntarget: demo\n",
};

for (const [name, text] of Object.entries(AWKWARD)) {
  Deno.test(`an edit changes one rule and no other: ${name}`, () => {
    const before = meaning(text);
    for (const [i, rule] of rulesOf(text).entries()) {
      const off = setOn(text, rule, "enabled", false);
      assert.deepEqual(meaning(off), before.with(i, { ...before[i], enabled: false }), off);
      assert.deepEqual(meaning(setOn(off, rulesOf(off)[i], "enabled", undefined)), before);
      assert.deepEqual(
        meaning(setOn(text, rule, "when", { every: 2 })),
        before.with(i, { ...before[i], when: { every: 2 } }),
      );
      assert.deepEqual(meaning(edits.withoutRule(text, rule)), before.toSpliced(i, 1));
      const moved = meaning(edits.withRule(text, rule, "/new", rule.value));
      assert.deepEqual(moved.filter(({ route }) => route !== "/new"), before.toSpliced(i, 1));
      assert.deepEqual(moved.find(({ route }) => route === "/new"), { ...before[i], route: "/new" });
      if (rule.index === 0) continue;
      const swapped = before.with(i, before[i - 1]).with(i - 1, before[i]);
      assert.deepEqual(meaning(edits.withRuleMoved(text, rule, -1)), swapped);
    }
    assert.equal(readConfig(edits.withSetting(text, "enabled", false)).config.enabled, false);
  });
}

Deno.test("an edit keeps spellings, short forms, spacing and comments", () => {
  const [latency, fail] = rulesOf(PLAIN);
  assert.equal(setOn(PLAIN, latency, "latency", { ms: "1s" }), PLAIN.replace("100   #", "1s #"));
  assert.equal(setOn(PLAIN, fail, "failRandomly", { rate: "5%" }), PLAIN.replace("{Rate: 10%}", "{ Rate: 5% }"));
  for (const text of [PLAIN, AWKWARD.crlf]) {
    assert.equal(edits.withSetting(edits.withSetting(text, "enabled", false), "enabled", undefined), text);
  }
  assert.match(
    edits.withRuleMoved(PLAIN, fail, -1),
    /# Second.\n {2}- Fail_R.*\n {2}# First.\n {2}- latency: 100 +# short/,
  );
});

Deno.test("rules and presets can be added to any empty config", () => {
  for (const rest of ["", "global:\nroutes:\n", "global: [] # none\nroutes: {}\n", "global: # none\n"]) {
    const text = `target: demo\n${rest}`;
    const added = edits.withRule(text, undefined, "GET /a/:id", { name: "a: b", fail: { body: "503" } });
    assert.deepEqual(parse(added).routes, { "GET /a/:id": [{ name: "a: b", fail: { body: "503" } }] });
    for (const { yaml } of PRESETS) {
      const on = edits.withPreset(text, yaml, true);
      assert.deepEqual(parse(edits.withPreset(on, yaml, true)).global, parse(yaml));
      assert.equal(on.includes("# none"), rest.includes("# none"));
      assert.deepEqual(meaning(edits.withPreset(on, yaml, false)), []);
    }
  }
  for (const lane of ["", "{}", "# Only this.\n"]) {
    assert.deepEqual(parse(edits.withRule(lane, undefined, null, { cors: {} })), { global: [{ cors: {} }] });
  }
});

Deno.test("a merge takes both sides' changes, unless they share a line", () => {
  assert.equal(merge("a\nb\nc", "A\nb\nc", "a\nb\nC\nd"), "A\nb\nC\nd");
  assert.equal(merge("a\nb", "a\nB", "a\nB"), "a\nB");
  assert.equal(merge("a\nb", "a\nmine", "a\ntheirs"), undefined);
  assert.equal(merge("a\nb\nc", "a", "a\nb\nC"), undefined);
});
