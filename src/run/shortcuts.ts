// A shortcut holds its own run's ports and paths, under any names. Placeholders carry it over to another run.
import process from "node:process";
import { MARK_VARIABLE } from "./process_tree.ts";
import { PARENT_VARIABLE, type Shortcut } from "./probes/protocol.ts";

/** By name, the ports and folders that differ from run to run. */
export type RunFacts = Record<string, string | number>;

/** No variable or argument can hold a NUL. */
const PLACEHOLDER = /\0([^\0]*)\0/g;

export function portableShortcut(shortcut: Shortcut, facts: RunFacts): Shortcut {
  const names = new Map(Object.entries(facts).map(([name, value]) => [String(value), name]));
  const patterns = Object.values(facts).map((value) =>
    typeof value === "number" ? `(?<![^\\W_]|\\.)${value}(?!\\w)|(?<=%3[aA])${value}\\b` : value.replace(/\W/g, "\\$&")
  );
  const anyFact = new RegExp(patterns.join("|"), "g");
  const env = Object.entries(shortcut.env).filter(([name]) => name !== PARENT_VARIABLE && name !== MARK_VARIABLE);
  return rewritten(
    { ...shortcut, env: Object.fromEntries(env) },
    // What the user had set before the run cannot have come from it.
    (text, name) =>
      name && text === process.env[name] ? text : text.replace(anyFact, (fact) => `\0${names.get(fact)}\0`),
  );
}

export function shortcutFor(shortcut: Shortcut, facts: RunFacts): Shortcut {
  return rewritten(shortcut, (text) => text.replace(PLACEHOLDER, (_, name) => String(facts[name] ?? "")));
}

function rewritten({ argv, cwd, env }: Shortcut, rewrite: (text: string, variable?: string) => string): Shortcut {
  return {
    argv: argv.map((word) => rewrite(word)),
    cwd,
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, rewrite(value, name)])),
  };
}
