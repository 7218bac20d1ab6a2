import * as edits from "../../dashboard/config/edits.ts";
import { outline } from "../../dashboard/config/outline.ts";
import { withMember } from "../../dashboard/config/values.ts";
import { whenSchema } from "../../src/rules/conditions/list.ts";
import { plainJsonSchema } from "../../src/rules/config/json_schema.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { allFaults } from "../../src/rules/faults/list.ts";

const catalog = {
  faults: [...allFaults().values()].map(({ name, options }) => ({ name, schema: plainJsonSchema(options) })),
  when: plainJsonSchema(whenSchema),
};

export const rulesOf = (text) => outline(text, catalog).flatMap(({ rules }) => rules);
export const setOn = (text, rule, key, value) =>
  edits.withRule(text, rule, rule.route, withMember(rule.value, key, value));

/** The rules as the proxy reads them, each with its route. */
export function meaning(text) {
  const { global, routes } = readConfig(text).config;
  return [[null, global], ...Object.entries(routes)].flatMap(([route, list]) =>
    list.map((rule) => ({ route, ...rule }))
  );
}

export const PLAIN = `# Top.
target: demo    # spaced

global:
  # First.
  - latency: 100   # short
  # Second.
  - Fail_Randomly: {Rate: 10%}
`;

export const AWKWARD = {
  plain: PLAIN,
  crlf: PLAIN.replaceAll("\n", "\r\n"),
  bare: "target: demo\nGLOBAL:\n- dropConnection\n- cors:\nRoutes:\n  get  /a: hang\n  /b: [{latency: 5}]\n",
  marked: `---\n${PLAIN}---\n`,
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
