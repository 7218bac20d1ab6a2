import { resolve } from "node:path";
import process from "node:process";
import { sha256 } from "../base/hash.ts";
import { interceptedHosts, servicesWithPorts } from "../rules/config/service_list.ts";
import { variableOf } from "../rules/config/service_schema.ts";
import type { Instance } from "../instance.ts";
import type { Server } from "../server.ts";
import { type TrustFiles, writeTrustFiles } from "./interception/trust_files.ts";
import { interceptionVariables } from "./interception/variables.ts";
import { go } from "./probes/go.ts";
import { installProbes } from "./probes/install.ts";
import { node } from "./probes/node.ts";
import { python } from "./probes/python.ts";

export { hasOwnProxy } from "./interception/own_proxies.ts";

type Variables = Record<string, string>;

/** The URLs of the services that have a port of their own. No client knows `tcp://`, so that gives only a host and a port. */
export function serviceVariables({ lanes }: Instance, { services }: Server): Variables {
  const named = servicesWithPorts(lanes.default.config);
  return Object.fromEntries(
    named.map(([name, options]) => [variableOf(name, options), services[name].replace(/^tcp:\/\//, "")]),
  );
}

/** What sends a client's calls to intercepted or remote hosts through the proxy. `files` is called only if there are any. */
export async function proxyVariables(
  { lanes, certificates, proxy: { remote } }: Instance,
  { url }: Server,
  files: (ca: string) => { trust: TrustFiles; probes: Variables },
): Promise<Variables> {
  const hosts = interceptedHosts(lanes.default.config);
  if (hosts.length === 0 && !remote) return {};
  const { trust, probes } = files(await certificates.ca());
  return { ...interceptionVariables({ proxyUrl: url, hosts, files: trust }, process.env), ...probes };
}

/** The same, for a proxy that runs no command. Its files are kept in `folder`. */
export async function servedVariables(instance: Instance, server: Server, folder: string): Promise<Variables> {
  const place = { folder: resolve(folder), root: resolve(), note: instance.log.warn };
  // Other projects share the folder, and Go's files are made for one project's toolchain and flags.
  const goPlace = { ...place, folder: resolve(folder, `project-${sha256(place.root).slice(0, 8)}`) };
  return await proxyVariables(instance, server, (ca) => ({
    trust: writeTrustFiles(folder, ca, process.env),
    probes: { ...installProbes(place, [node, python], process.env), ...go(goPlace, process.env) },
  }));
}
