import type { Fault } from "../faults/fault.ts";
import { allFaults } from "../faults/list.ts";
import { formatPath, type Path } from "../../base/shared/config_path.ts";
import type { Config, Rule } from "./schema.ts";

/** A rule with its place in the config. */
export interface PlacedRule {
  id: string;
  path: Path;
  /** The route's key; none for a global rule. */
  route?: string;
  rule: Rule;
  faults: { fault: Fault; options: unknown }[];
}

const cache = new WeakMap<Config, readonly PlacedRule[]>();

/** Every rule of a config: the global ones, then each route's. The guards, the compiler and the warnings all ask. */
export function listRules(config: Config): readonly PlacedRule[] {
  if (!cache.has(config)) cache.set(config, placeRules(config));
  return cache.get(config)!;
}

/** The rules that only a sweep runs. */
export function listSweepRules({ sweep }: Config): PlacedRule[] {
  return Object.entries(sweep?.faults ?? {}).map(([name, rule]) => place(rule, ["sweep", "faults", name]));
}

function placeRules({ global, routes }: Config): PlacedRule[] {
  const placed = global.map((rule, i) => place(rule, ["global", i]));
  for (const route in routes) routes[route].forEach((rule, i) => placed.push(place(rule, ["routes", route, i], route)));
  return placed;
}

function place(rule: Rule, path: Path, route?: string): PlacedRule {
  const known = allFaults();
  const faults = Object.keys(rule).filter((key) => known.has(key))
    .map((name) => ({ fault: known.get(name)!, options: rule[name] }));
  return { id: rule.name ?? formatPath(path), path, route, rule, faults };
}
