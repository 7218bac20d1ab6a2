// Tells which rule of one config became which of another.
import { fold } from "../../src/base/shared/fold.ts";
import { mistake, readValue } from "./document.ts";
import { faultsOf, groupsOf, tidyRoute, type WrittenRule } from "./outline.ts";
import { isValues, valueNamed, type Values } from "./values.ts";

/** What a config's text says, however it is laid out. */
export interface Contents {
  /** The top-level keys besides the rules, by their folded names. */
  settings: Map<string, { name: string; value: unknown }>;
  /** By tidied route, in order; `null` has the global rules. */
  routes: Map<string | null, { route: string | null; rules: WrittenRule[] }>;
  rules: WrittenRule[];
}

export interface Successor {
  rule: WrittenRule;
  /** Only its place suggests that it is the same rule. */
  isGuess: boolean;
}

/** Throws if the text is not YAML. */
export function contentsOf(text: string): Contents {
  const config = readValue(text);
  if (config !== null && !isValues(config)) throw mistake("at its top, which is not a map");
  const groups = groupsOf(config);
  const routes = new Map(groups.map((group) => [tidyRoute(group.route), group]));
  if (routes.size < groups.length) throw new Error("One route is spelt in two ways. Join them in the YAML tab first.");
  const settings = Object.entries(config ?? {})
    .map(([name, value]) => [fold(name), { name, value }] as const)
    .filter(([name]) => name !== "global" && name !== "routes");
  return {
    settings: new Map(settings),
    routes,
    rules: groups.flatMap(({ rules }) => rules),
  };
}

function without(rule: Values, ...names: string[]): unknown {
  return Object.entries(rule).filter(([key]) => !names.includes(fold(key)));
}

/** Signs that two rules are one, the surest first. Each gives a key, or nothing where it cannot tell. */
const SIGNS: ((rule: WrittenRule) => unknown)[] = [
  ({ value }) => valueNamed(value, "name"),
  ({ route, index, value }) => [tidyRoute(route), index, value],
  ({ route, value }) => [tidyRoute(route), value],
  ({ route, value }) => [tidyRoute(route), without(value, "enabled", "name")],
  ({ value }) => value,
];

const HINTS: typeof SIGNS = [
  ({ route, value }) => [tidyRoute(route), faultsOf(value)],
  ({ route, index }) => [tidyRoute(route), index],
];

/** For each rule of `before` that lives on, what it is in `after`. */
export function successors(before: Contents, after: Contents): Map<WrittenRule, Successor> {
  const found = new Map<WrittenRule, Successor>();
  const unclaimed = new Set(after.rules);
  for (const sign of [...SIGNS, ...HINTS]) {
    const byKey = (rules: Iterable<WrittenRule>): Map<string | undefined, WrittenRule[]> =>
      Map.groupBy(rules, (rule) => JSON.stringify(sign(rule)));
    const candidates = byKey(unclaimed);
    candidates.delete(undefined);
    for (const [key, olds] of byKey(before.rules.filter((rule) => !found.has(rule)))) {
      for (const [i, rule] of (candidates.get(key) ?? []).slice(0, olds.length).entries()) {
        found.set(olds[i], { rule, isGuess: HINTS.includes(sign) });
        unclaimed.delete(rule);
      }
    }
  }
  return found;
}
