// Which rules a TCP service can meet: those that name it, and need nothing of HTTP.
import type { Path } from "../../base/shared/config_path.ts";
import { isTcpUrl } from "../../base/shared/tcp_url.ts";
import { TCP_CONDITIONS } from "../conditions/list.ts";
import { allFaults } from "../faults/list.ts";
import type { Problem } from "../schema/issue.ts";
import { listRules, listSweepRules, type PlacedRule } from "./rule_list.ts";
import type { Config, Rule } from "./schema.ts";
import type { ServicesOptions } from "./service_schema.ts";

const ONLY_TCP = "bytes is the size of a message to a TCP service, so when.service has to name only such services";

export function tcpServices(services: ServicesOptions = {}): string[] {
  return Object.keys(services).filter((name) => isTcpUrl(services[name].target));
}

/** The first of these services that a rule or a stub names. */
export function tcpServiceOf({ when }: Pick<Rule, "when">, tcp: readonly string[]): string | undefined {
  return when?.service?.find((name) => tcp.includes(name));
}

export function unfitForTcp(config: Config): Problem[] {
  const tcp = tcpServices(config.services);
  const stubs = Object.entries(config.stubs ?? {}).flatMap(([route, answers]) =>
    answers.flatMap((stub, i) => {
      const name = tcpServiceOf(stub, tcp);
      if (stub.when?.bytes !== undefined) return { path: ["stubs", route, i, "when", "bytes"], message: ONLY_TCP };
      return name ? { path: ["stubs", route, i, "when", "service"], message: needsHttp("a stub", name) } : [];
    })
  );
  const rules = [...listRules(config), ...listSweepRules(config)].flatMap((placed) => {
    const name = tcpServiceOf(placed.rule, tcp);
    const { when } = placed.rule;
    if (name === undefined && when?.bytes === undefined) return [];
    const path = [...placed.path, "when"];
    if (name === undefined || when!.bytes !== undefined && when!.service!.some((one) => !tcp.includes(one))) {
      return { path: [...path, "bytes"], message: ONLY_TCP };
    }
    if (placed.route !== undefined) {
      return { path: [...path, "service"], message: `${needsHttp("a route", name)}; move this rule to global` };
    }
    const keys = Object.keys(when!).filter((key) => !TCP_CONDITIONS.includes(key));
    return [
      ...keys.map((key) => ({
        path: [...path, key],
        message: `${needsHttp(key, name)}; its conditions are ${TCP_CONDITIONS.join(", ")}`,
      })),
      ...typeof when!.body === "object"
        ? [{ path: [...path, "body"], message: `${needsHttp("a map of fields", name)}; write the text to look for` }]
        : [],
      ...placed.faults.flatMap((fault) => unfitFault(fault, name, placed.path)),
    ];
  });
  return [...rules, ...stubs];
}

export function unfitFault({ fault, options }: PlacedRule["faults"][number], service: string, parent: Path): Problem[] {
  const path = [...parent, fault.name];
  if (!fault.onTcp) {
    const fitting = [...allFaults().values()].filter(({ onTcp }) => onTcp).map(({ name }) => name);
    return [{ path, message: `${needsHttp(fault.name, service)}; its faults are ${fitting.join(", ")}` }];
  }
  const defaultOf = (key: string): unknown => Object(fault.options).shape?.[key]?.safeParse(undefined).data;
  return (fault.onTcp.without ?? []).filter((key) => Object(options)[key] !== defaultOf(key))
    .map((key) => ({ path: [...path, key], message: `${needsHttp(key, service)}; leave it out` }));
}

function needsHttp(what: string, service: string): string {
  return `${what} needs HTTP, and ${service} is a TCP service`;
}
