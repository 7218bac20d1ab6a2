import type { Health } from "../../base/api.ts";
import { formatPath } from "../../base/shared/config_path.ts";
import { listRules, type PlacedRule } from "./rule_list.ts";
import type { Config } from "./schema.ts";
import { interceptedHosts, servicesWithPorts, unknownServices } from "./service_list.ts";
import { tcpServiceOf, tcpServices } from "./tcp_rules.ts";
import { isTcpUrl } from "../../base/shared/tcp_url.ts";

/** The upstream options that the runtime's `fetch` cannot carry out. */
const IGNORED_ON_EDGE = [
  "http2",
  "cert",
  "ca",
  "proxy",
  ..."Bun" in globalThis ? [] : ["preserveHost", "insecure"] as const,
] as const;

/** What is valid in a config, but will not do on this listener what it seems to say. */
export function warningsFor(config: Config, listener: Health["listener"]): string[] {
  const hasServices = config.services !== undefined || !!config.discover;
  const warnings = unreachableFaults(listRules(config), hasServices, tcpServices(config.services));
  for (const { rule, fault } of approximatedFaults(config, listener)) {
    warnings.push(`${rule}: ${fault} is approximated, because the edge listener has no socket`);
  }
  if (listener === "edge") {
    for (const option of IGNORED_ON_EDGE) {
      if (config.upstream?.[option]) warnings.push(`upstream.${option} has no effect on the edge listener`);
    }
  }
  return warnings;
}

/** What does nothing in a proxy that runs no command, and so has no probes. */
export function unprobedWarnings(config: Config): string[] {
  const why = "only run and sweep know a command's tests and calls";
  return [
    ...config.discover ? [`discover does nothing here: ${why}`] : [],
    ...listRules(config).filter(({ rule }) => rule.enabled !== false).flatMap(({ id, rule }) =>
      (["test", "site"] as const).filter((key) => rule.when?.[key]).map((key) =>
        `${id}: when.${key} never holds here: ${why}`
      )
    ),
  ];
}

/** Ports are opened once, at start-up. And a config that is posted may forget a host that a flag had added. */
export function serviceChanges(
  config: Config,
  running: Config,
  open: ReadonlyMap<string, { port: number; configured: number | undefined }>,
): string[] {
  const wanted = new Map(servicesWithPorts(config));
  const hosts = interceptedHosts(config);
  return [
    ...[...wanted].flatMap(([name, { port }]) => {
      const held = open.get(name);
      if (!held) return `the service ${name} has no port until a restart`;
      const isSame = !port || port === held.port || port === held.configured;
      return isSame ? [] : `the service ${name} stays on port ${held.port}: a change of port needs a restart`;
    }),
    ...servicesWithPorts(running).filter(([name]) => open.has(name) && !wanted.has(name))
      .map(([name, { target }]) =>
        `port ${open.get(name)!.port} of the service ${name} ${
          isTcpUrl(target) ? "turns clients away" : "answers 404"
        } until a restart closes it`
      ),
    ...interceptedHosts(running).filter((host) => !hosts.includes(host))
      .map((host) => `${host} is no longer listed under services, so it is not intercepted any more`),
  ];
}

/** A lane may be made before the default rules get a service, so to name one that is missing is no error. */
export function laneWarnings(config: Config, { services }: Config): string[] {
  const tcp = tcpServices(services);
  return [
    ...unknownServices(config, services).map(({ path, message }) => `${formatPath(path)} never holds: ${message}`),
    ...listRules(config).flatMap(({ id, rule }) => {
      const name = tcpServiceOf(rule, tcp);
      return name ? `${id} never holds for ${name}: a TCP connection has no lane, so put it in the default rules` : [];
    }),
  ];
}

/** Faults that are valid, but that no request can reach. */
function unreachableFaults(rules: readonly PlacedRule[], hasServices: boolean, tcp: readonly string[]): string[] {
  const warnings: string[] = [];
  const enders = new Map<string | undefined, string>();
  for (const { id, route, rule, faults } of rules) {
    if (rule.enabled === false) continue;
    if (route && !hasServices && /^POST \/reload$|^(\S+ )?\/_chaos\//.test(route)) {
      warnings.push(`${id} is never reached: no rule touches a control route`);
    }
    const earlier = tcpServiceOf(rule, tcp) ? undefined : enders.get(undefined) ?? enders.get(route);
    if (earlier) warnings.push(`${id} is never reached: ${earlier} ends every request first`);
    const last = faults.findIndex(({ fault, options }) => fault.endsChain?.(options));
    if (last === -1 || earlier) continue;
    if (!rule.when) enders.set(route, id);
    for (const { fault } of faults.slice(last + 1)) {
      warnings.push(`${id}: ${fault.name} is never reached; write it before ${faults[last].fault.name}`);
    }
  }
  return warnings.length > 20 ? [...warnings.slice(0, 20), `and ${warnings.length - 20} more unreachable`] : warnings;
}

/** Faults that a listener can only approximate. */
export function approximatedFaults(config: Config, listener: Health["listener"]): Health["approximated"] {
  if (listener === "socket") return [];
  return listRules(config).filter(({ rule }) => rule.enabled !== false).flatMap(({ id, faults }) =>
    faults.filter(({ fault, options }) => fault.needsSocket?.(options)).map(({ fault }) => ({
      rule: id,
      fault: fault.name,
    }))
  );
}
