import assert from "node:assert/strict";
import { cli } from "../../clients/support.ts";

export const FAULTS = {
  reset: { dropConnection: { mode: "reset" } },
  cut: { truncate: { bytes: 3 } },
};

/**
 * Runs a program that makes each call again if it fails, and prints `name: ending ending` for it. The fault meets every
 * other request for an order, and so each first attempt. Gives the endings by name.
 */
export async function endingsUnder(t, fault, command, env = {}) {
  const rules = fault && [{ when: { skip: 1, every: 2 }, ...fault }, { when: { first: 1 }, ...fault }];
  t.file("chaos.yaml", JSON.stringify({ discover: true, routes: rules && { "/orders": rules } }));
  const script = '"$@" > printed && echo done >> printed';
  const { output } = await cli(t, ["run", "--", "sh", "-c", script, "sh", ...command], env);
  const lines = Deno.readTextFileSync(`${t.dir}/printed`).trim().split("\n");
  assert.equal(lines.pop(), "done", `${lines.join("\n")}\n${output}`);
  assert.doesNotMatch(output, /^ +POST|probe (failed|does not fit|may have)/m);
  return Object.fromEntries(lines.map((line) => line.split(": ")));
}
