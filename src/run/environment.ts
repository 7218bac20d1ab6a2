import process from "node:process";
import { interceptedHosts, servicesWithPorts } from "../rules/config/service_list.ts";
import { variableOf } from "../rules/config/service_schema.ts";
import type { Instance } from "../instance.ts";
import type { Server } from "../server.ts";

type Variables = Record<string, string>;

/** The URLs of the services that have a port of their own. */
export function serviceVariables({ lanes }: Instance, { services }: Server): Variables {
  const named = servicesWithPorts(lanes.default.config);
  return Object.fromEntries(named.map(([name, options]) => [variableOf(name, options), services[name]]));
}

/** What sends a client's calls to intercepted hosts through the proxy. The files that they name go in `folder`. */
export async function proxyVariables(
  { lanes, certificates }: Instance,
  { url }: Server,
  folder: () => string,
): Promise<Variables> {
  const hosts = interceptedHosts(lanes.default.config);
  if (hosts.length === 0) return {};
  const [ca, { interceptionVariables }] = await Promise.all([
    certificates.ca(),
    import("./interception/variables.ts"),
  ]);
  return interceptionVariables({ proxyUrl: url, hosts, ca, folder: folder() }, process.env);
}
