import type { Path } from "../../base/shared/config_path.ts";
import { TARGET } from "../conditions/service.ts";
import { type Problem, show, unknownName } from "../schema/issue.ts";
import { listRules } from "./rule_list.ts";
import type { Config, UpstreamOptions } from "./schema.ts";
import type { ServiceOptions, ServicesOptions } from "./service_schema.ts";

/** The services that have a port of their own. */
export function servicesWithPorts({ services = {} }: Config): [name: string, options: ServiceOptions][] {
  return Object.entries(services).filter(([, { host }]) => host === undefined);
}

export function interceptedHosts({ services = {} }: Config): string[] {
  return Object.values(services).flatMap(({ host }) => host ?? []);
}

/** Each `upstream` that a config has: its own, and its services'. */
export function listUpstreams({ upstream, services = {} }: Config): { path: Path; upstream: UpstreamOptions }[] {
  return [
    { path: ["upstream"], upstream },
    ...Object.entries(services).map(([name, { upstream }]) => ({ path: ["services", name, "upstream"], upstream })),
  ].flatMap(({ path, upstream }) => upstream ? [{ path, upstream }] : []);
}

/** Conditions that name none of these services, and so could never hold. */
export function unknownServices(config: Config, services: ServicesOptions = {}): Problem[] {
  const known = Object.keys(services);
  const stubs = Object.entries(config.stubs ?? {})
    .flatMap(([route, answers]) => answers.map((rule, i) => ({ path: ["stubs", route, i], rule })));
  return [...listRules(config), ...stubs].flatMap(({ path, rule }) =>
    (rule.when?.service ?? []).filter((name) => name !== TARGET && !known.includes(name)).map((name) => ({
      path: [...path, "when", "service"],
      message: known.length > 0
        ? unknownName("service", name, known)
        : `there is no service ${show(name)}; list it under services`,
    }))
  );
}
