import { RULE_KEYS } from "../faults/list.ts";
import { parsePattern, type Pattern } from "../matching/pattern.ts";
import { tidyRouteKey } from "../../base/shared/route_key.ts";
import { acceptsMethod } from "../matching/route_index.ts";
import { type Problem, show } from "../schema/issue.ts";
import { formatPath, type Path } from "../../base/shared/config_path.ts";
import { isMap, respell } from "../schema/respell.ts";
import { hasAnswers } from "./answer_keys.ts";
import { ConfigError, MAX_ISSUES } from "./error.ts";
import type { Parsed } from "./parsed.ts";
import { expectation, placed, problemsOf, type Unplaced } from "./problems.ts";
import { type Config, type Rule, schemas, schemasFor } from "./schema.ts";
import { unknownServices } from "./service_list.ts";
import { unfitForTcp } from "./tcp_rules.ts";

export interface Validation {
  /** A lane's config needs no target. */
  lane?: boolean;
  /** Objections to a config that is valid in itself, such as those of the guard. */
  objections?(config: Config): Problem[];
}

/** Gives the config in its one spelling, or throws a `ConfigError` with every problem and its place. */
export function validate(parsed: Parsed, { lane, objections }: Validation): Config {
  const kind = lane ? "lane" : "config";
  const problems: Unplaced[] = [];
  const spelled = respell(schemas()[kind], parsed.value ?? null, problems);
  const rules = checkRules(tidyRouteKeys(spelled), problems);
  if (
    !lane && isMap(spelled) && spelled.target === undefined && spelled.discover !== true && !hasAnswers(spelled) &&
    Object.keys(spelled.services ?? {}).length === 0
  ) {
    problems.push({
      path: ["target"],
      message: "expected a URL, such as http://localhost:4000, or services",
      echo: true,
    });
  }
  const result = schemasFor(rules)[kind].safeParse(spelled, { error: expectation });
  if (result.success && problems.length === 0) {
    restoreOrder(result.data, spelled as Config);
    if (!lane) problems.push(...unknownServices(result.data, result.data.services));
    problems.push(...unfitForTcp(result.data));
    problems.push(...objections?.(result.data) ?? []);
    if (problems.length + parsed.issues.length === 0) return result.data;
  }
  const found = problems.concat(result.error?.issues.flatMap((issue) => problemsOf(issue, [])) ?? []);
  const issues = [...parsed.issues, ...found.slice(0, MAX_ISSUES).map((problem) => placed(problem, parsed))];
  issues.sort((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
  if (found.length > MAX_ISSUES) issues.push({ path: "", message: `and ${found.length - MAX_ISSUES} more problems` });
  throw new ConfigError(issues);
}

/** Tidies each key, unless the tidy one is there too: the Node original runs both. */
function tidyRouteKeys(config: unknown): unknown {
  if (!isMap(config) || !isMap(config.routes)) return config;
  const keys = Object.keys(config.routes);
  if (keys.every((key) => /^([A-Z]+ )?\/\S*$/.test(key))) return config;
  const taken = new Set(keys);
  config.routes = Object.fromEntries(
    Object.entries(config.routes).map(([key, rules]) => {
      const tidy = tidyRouteKey(key);
      if (taken.has(tidy)) return [key, rules];
      taken.add(tidy);
      return [tidy, rules];
    }),
  );
  return config;
}

/**
 * What no single rule's schema can see. It runs on the unvalidated value, so that all problems come at once. Gives every
 * rule that it found.
 */
function checkRules(config: unknown, problems: Problem[]): object[] {
  if (!isMap(config)) return [];
  const all: object[] = [];
  const misspelt = new Set(problems.map(({ path }) => formatPath(path.slice(0, -1))));
  const names = new Set<string>();
  const requireFault = (rule: object, path: Path): void => {
    all.push(rule);
    if (Object.keys(rule).every((key) => RULE_KEYS.includes(key)) && !misspelt.has(formatPath(path))) {
      problems.push({ path, message: "expected at least one fault in this rule, such as latency or fail" });
    }
  };
  const own = isMap(config.sweep) && isMap(config.sweep.faults) ? config.sweep.faults : {};
  for (const [name, rule] of Object.entries(own)) {
    const path = ["sweep", "faults", name];
    if (isMap(rule)) requireFault(rule, path);
    if (!/^[a-z][a-z\d-]{0,39}$/.test(name)) {
      problems.push({ path, message: "expected a name of small letters, digits and dashes, such as user-gone" });
    }
  }
  const check = (rules: unknown, parent: Path, pattern?: Pattern): void => {
    if (!Array.isArray(rules)) return;
    for (const [i, rule] of rules.entries()) {
      if (!isMap(rule)) continue;
      const path = [...parent, i];
      requireFault(rule, path);
      const name = typeof rule.name === "string" && rule.name.trim();
      const taken = name &&
        (names.has(name)
          ? `another rule is already named ${show(name)}`
          : /^(global|routes)\[/.test(name) && "a name of this form is kept for rules that have none");
      if (taken) problems.push({ path: [...path, "name"], message: taken });
      if (name) names.add(name);
      const methods = isMap(rule.when) && rule.when.method;
      if (pattern?.method && Array.isArray(methods) && !methods.some((method) => acceptsMethod(pattern, method))) {
        problems.push({ path: [...path, "when", "method"], message: `this route matches only ${pattern.method}` });
      }
    }
  };
  check(config.global, ["global"]);
  const routes = isMap(config.routes) ? config.routes : {};
  for (const key in routes) {
    let pattern: Pattern | undefined;
    try {
      pattern = parsePattern(key);
    } catch (error) {
      problems.push({ path: ["routes", key], message: (error as Error).message });
    }
    check(routes[key], ["routes", key], pattern);
  }
  return all;
}

/** zod gives an object's keys in the schema's order, but a rule's faults run in written order. */
function restoreOrder(config: Config, written: Config): void {
  const reordered = (rule: Rule, original: Rule): Rule => {
    const faults = Object.keys(original).filter((key) => !RULE_KEYS.includes(key));
    if (faults.length < 2) return rule;
    return Object.fromEntries([...RULE_KEYS.filter((key) => key in rule), ...faults].map((key) => [key, rule[key]]));
  };
  const reorder = (rules: Rule[], originals: Rule[]): void =>
    rules.forEach((rule, i) => rules[i] = reordered(rule, originals[i]));
  reorder(config.global, written.global);
  for (const key in config.routes) reorder(config.routes[key], written.routes[key]);
  const own = config.sweep?.faults ?? {};
  for (const name in own) own[name] = reordered(own[name], written.sweep!.faults[name]);
}
