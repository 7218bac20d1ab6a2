import assert from "node:assert/strict";
import { parse } from "yaml";
import * as edits from "../../dashboard/config/edits.ts";
import { fromText, toText } from "../../dashboard/form/text.ts";
import { PRESETS } from "../../src/rules/config/presets.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { AWKWARD, meaning, PLAIN, rulesOf, setOn } from "./configs.ts";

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

Deno.test("an edit keeps every digit, of what was written and of what is typed", () => {
  const body = '{"id":1234567890123456789,"price":0.10000000000000000001,"n":[1.0,2]}';
  const text = `target: demo\nglobal:\n  - fail: { status: 500, headers: { v: 1.10, id: 007 }, body: ${body} }\n`;
  const [rule] = rulesOf(text);
  const { fail } = rule.value;
  assert.equal(toText({}, fail.body), body);
  assert.equal(toText({ type: "string" }, fail.headers.v), "1.10");
  const typed = fromText({}, `\t${body.replace("2]", "\n3]")}`);
  for (const options of [{ ...fail, status: 501 }, { ...fail, body: typed }]) {
    const edited = edits.withRule(text, rule, "/moved", { fail: options });
    for (const digits of ["1234567890123456789", "0.10000000000000000001", "1.10", "007", "1.0,"]) {
      assert.ok(edited.includes(digits), `${digits} in ${edited}`);
    }
  }
});

Deno.test("JSON that has a key twice is kept as text, which is the only way to hold both", () => {
  const body = '{"id": 1, "id": 2}';
  assert.equal(fromText({}, body), body);
  assert.equal(toText({}, body), body);
});

const COMMENTED = `target: demo
global:
  - cors # on cors
routes:
  # above a
  /a:
    # above its rule
    - when:
        method:
          # above PUT
          - PUT # on PUT
          # above POST
          - POST # on POST
      # above fail
      fail: {} # on fail
      latency: 5 # on latency
    # below its rule

  # above b
  /b: [hang] # on b
`;

Deno.test("comments stay through edits of lists, and wherever a rule or route moves", () => {
  const [, rule, other] = rulesOf(COMMENTED);
  const { when, fail, latency } = rule.value;
  const methods = (...method) => setOn(COMMENTED, rule, "when", { method });
  const reordered = edits.withRule(COMMENTED, rule, "/a", { when, latency, fail });
  const results = [
    methods("GET", "PUT", "POST"),
    methods("POST", "PUT"),
    methods("PUT", "PATCH"),
    reordered,
    edits.withRouteMoved(COMMENTED, "/b", -1),
    ...[null, "/a", "/b", "/new"].flatMap((to) =>
      [rule, other].map((it) => edits.withRule(COMMENTED, it, to, it.value))
    ),
  ];
  for (const text of results) {
    assert.deepEqual(text.match(/#.*/g).sort(), COMMENTED.match(/#.*/g).sort(), text);
    assert.equal(meaning(text).length, 3);
  }
  assert.match(results[1], /# above POST\n +- POST # on POST\n +# above PUT/);
  assert.match(reordered, /latency: 5 # on latency\n +# above fail\n +fail/);
  assert.match(edits.withoutRule(COMMENTED, rule), /# above b/);
});

Deno.test("a new name keeps the comments under it", () => {
  const text = "services:\n  # Above.\n  a:\n    target: demo # Inside.\n  b: demo\n";
  assert.equal(edits.withSetting(text, "services", { c: { target: "demo" }, b: "demo" }), text.replace("a:", "c:"));
});

const HEADED = `target: demo
global:
  # Apart: everywhere

  # on cors
  - cors
routes:
  # Apart: users

  # on /a
  /a:
    # Apart: first

    - hang
    # - Apart: { ms: 1 }

    # on latency
    - latency: 5

    # Apart: last

    - fail

  # Apart: orders

  /b:
    # - Apart: off

    - hang
`;

Deno.test("a comment that a blank line sets apart from a rule stays when the rule goes", () => {
  const apart = (text) => text.match(/#.*Apart.*/g);
  for (const whole of [HEADED, HEADED.replaceAll("\n", "\r\n")]) {
    for (const [i, rule] of rulesOf(whole).entries()) {
      const text = edits.withoutRule(whole, rule);
      assert.deepEqual([apart(text), meaning(text)], [apart(whole), meaning(whole).toSpliced(i, 1)], text);
    }
    for (const pick of [0, -1]) {
      let text = whole;
      while (rulesOf(text).length > 0) text = edits.withoutRule(text, rulesOf(text).at(pick));
      assert.deepEqual(text.match(/#.*/g).sort(), apart(whole).sort(), text);
    }
    assert.deepEqual(apart(edits.withRuleMoved(whole, rulesOf(whole)[2], -1)), apart(whole));
  }
});

Deno.test("an edit leaves the key `sweep` as it was written", () => {
  const sweep = "sweep:\n  # Slow.\n  faults:\n    teapot: {fail: {status: 418}}\n";
  const text = edits.withSetting(edits.withPreset(PLAIN + sweep, PRESETS[0].yaml, true), "enabled", false);
  assert.ok(edits.withoutRule(text, rulesOf(text)[0]).includes(sweep), text);
});
