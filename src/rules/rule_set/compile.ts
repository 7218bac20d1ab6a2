import type { Test } from "../conditions/condition.ts";
import { compileWhen, countsRequests, type When } from "../conditions/list.ts";
import { ConfigError } from "../config/error.ts";
import { listRules, type PlacedRule } from "../config/rule_list.ts";
import type { Config } from "../config/schema.ts";
import type { Step } from "../faults/fault.ts";
import { reason } from "../../base/reason.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { type Params, parsePattern } from "../matching/pattern.ts";
import { RouteIndex } from "../matching/route_index.ts";
import { formatPath } from "../../base/shared/config_path.ts";
import { tcpServices } from "../config/tcp_rules.ts";
import { windowAt } from "../conditions/time_window.ts";

export interface CompiledRule {
  readonly id: string;
  /** Its place among all the rules of the config. */
  readonly index: number;
  readonly when?: Test;
  readonly steps: readonly { readonly fault: string; readonly step: Step }[];
  /** Those of the steps that a CORS preflight meets. */
  readonly preflightSteps: CompiledRule["steps"];
}

/** A rule that a request is to pass, with the parameters of the route that brought it in. */
export interface MatchedRule {
  readonly rule: CompiledRule;
  readonly params: Params;
}

export interface RuleSet {
  /** Every rule, switched off or not. */
  readonly rules: readonly PlacedRule[];
  /** The rules for a request, in the order that they run. Throws a `ProxyError` for a path that is too costly to match. */
  match(method: string, url: string): readonly MatchedRule[];
  /** The rules that name a TCP service, and the texts that they look for. */
  forTcp(service: string): TcpRules;
  /** The path of the most specific route for a request, as it is written. Throws as `match` does. */
  routeOf(method: string, url: string): string | undefined;
}

interface TcpRules {
  readonly rules: MatchedRule[];
  readonly texts: Uint8Array[];
  /** The conditions that have a time window. */
  readonly timed: When[];
}

const NO_TCP_RULES: TcpRules = { rules: [], texts: [], timed: [] };

const NO_PARAMS: Params = Object.freeze({});

/** Does all the work that requests would otherwise repeat. `since` is when the rules take effect. */
export function compile(config: Config, since: number): RuleSet {
  const rules = listRules(config);
  const global: MatchedRule[] = [];
  // A route with no enabled rule stays in, since as the most specific one it shields a path from the others.
  const routes = new Map(Object.keys(config.routes).map((key) => [key, [] as CompiledRule[]]));
  const tcp = new Map(
    tcpServices(config.services).map((name): [string, TcpRules] => [name, { rules: [], texts: [], timed: [] }]),
  );
  const forTcp = (service: string): TcpRules => tcp.get(service) ?? NO_TCP_RULES;
  for (const [index, placed] of rules.entries()) {
    if (config.enabled === false || placed.rule.enabled === false) continue;
    const rule = compileRule(placed, index, since);
    const { when = {} } = placed.rule;
    const { service, body } = when;
    for (const name of new Set(service)) {
      tcp.get(name)?.rules.push({ rule, params: NO_PARAMS });
      if (windowAt(when, 0)) tcp.get(name)?.timed.push(when);
      if (typeof body === "string") tcp.get(name)?.texts.push(new TextEncoder().encode(body));
    }
    if (service?.every((name) => tcp.has(name))) continue;
    if (placed.route === undefined) global.push({ rule, params: NO_PARAMS });
    else routes.get(placed.route)!.push(rule);
  }
  if (routes.size === 0) return { rules, forTcp, match: () => global, routeOf: () => undefined };

  const router = new RouteIndex<CompiledRule[]>();
  for (const [key, compiled] of routes) router.add(parsePattern(key), compiled);
  return {
    rules,
    forTcp,
    match(method, url): readonly MatchedRule[] {
      const matches = config.matching === "all" ? router.all(method, pathOf(url)) : router.best(method, pathOf(url));
      if (matches.length === 0) return global;
      const matched = global.slice();
      for (const { value, params } of matches) for (const rule of value) matched.push({ rule, params });
      return matched;
    },
    routeOf: (method, url) => router.best(method, pathOf(url))[0]?.pattern.path,
  };
}

function compileRule({ id, path, route, rule, faults }: PlacedRule, index: number, since: number): CompiledRule {
  const steps = faults.map(({ fault, options }) => {
    try {
      return { fault: fault.name, step: fault.create(options) };
    } catch (error) {
      throw new ConfigError([{ path: formatPath([...path, fault.name]), message: reason(error) }]);
    }
  });
  const { when } = rule;
  const namesOptions = when?.method?.includes("OPTIONS") || route && parsePattern(route).method === "OPTIONS";
  const preflightSteps = namesOptions
    ? steps
    : when && countsRequests(when)
    ? []
    : steps.filter((_, i) => !faults[i].fault.sparesPreflights);
  return { id, index, when: when && compileWhen(when, since), steps, preflightSteps };
}
