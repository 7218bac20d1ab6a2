// The rules of a config's text, as far as they can be read without the proxy. Judging them is left to the proxy.
import type { Catalog } from "../../src/base/api.ts";
import { tidyRouteKey } from "../../src/base/shared/route_key.ts";
import { fold } from "../../src/base/shared/fold.ts";
import { inWords } from "../parts/format.ts";
import { readValue } from "./document.ts";
import { type Schema, underOwnNames } from "./schema.ts";
import { asList, isValues, valueNamed, type Values } from "./values.ts";

export interface RulePlace {
  /** The route's key as written; null for a global rule. */
  route: string | null;
  index: number;
}

export interface WrittenRule extends RulePlace {
  value: Values;
}

export interface RuleGroup {
  route: string | null;
  rules: WrittenRule[];
}

const RULE_KEYS = ["name", "when", "enabled"];

/** Throws if the text is not YAML. */
export function outline(text: string, { faults, when }: Catalog): RuleGroup[] {
  const properties: Record<string, Schema> = { name: {}, enabled: {}, when };
  for (const { name, schema } of faults) properties[name] = schema;
  return groupsOf(readValue(text), { properties });
}

/** The global rules, then each route's. Without a rule's schema, options stay as they were spelt. */
export function groupsOf(config: unknown, rule: Schema = {}): RuleGroup[] {
  const group = (route: string | null, list: unknown): RuleGroup => ({
    route,
    rules: asList(list).map((written, index) => {
      const value = underOwnNames(rule, typeof written === "string" ? { [written]: null } : written);
      return { route, index, value: isValues(value) ? value : {} };
    }),
  });
  const routes = valueNamed(config, "routes");
  return [
    group(null, valueNamed(config, "global")),
    ...Object.entries(isValues(routes) ? routes : {}).map(([route, list]) => group(route, list)),
  ];
}

export function faultsOf(rule: Values): string[] {
  return Object.keys(rule).filter((key) => !RULE_KEYS.includes(fold(key)));
}

export function titleOf(rule: Values): string {
  return String(valueNamed(rule, "name") ?? (faultsOf(rule).map(inWords).join(", ") || "Empty rule"));
}

export function isEnabled(rule: Values): boolean {
  return !/^(false|no|off)$/i.test(String(valueNamed(rule, "enabled")).trim());
}

/** As the proxy reports it. */
export function tidyRoute(route: string | null): string | null {
  return route && tidyRouteKey(route);
}

export function sameRoute(a: string | null, b: string | null): boolean {
  return tidyRoute(a) === tidyRoute(b);
}
