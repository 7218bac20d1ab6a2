import { parseHostPattern } from "../../rules/schema/host_pattern.ts";
import type { Environment } from "../probes/language.ts";
import { javaVariables } from "./java.ts";
import { directHosts, entriesOf, NO_PROXY, withoutIntercepted } from "./no_proxy.ts";
import { rivalVariables } from "./own_proxies.ts";
import { schannelVariables } from "./schannel.ts";
import { BUNDLE, EXTRA, type TrustFiles } from "./trust_files.ts";

const PROXY = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "grpc_proxy"];

export interface Interception {
  proxyUrl: string;
  hosts: readonly string[];
  files: TrustFiles;
}

/** The variables that send a client through the proxy and have it trust the CA, on top of what `env` has it do. */
export function interceptionVariables(
  { proxyUrl, hosts, files }: Interception,
  env: Environment,
): Record<string, string> {
  const each = (names: string[], value: (name: string) => string): object =>
    Object.fromEntries(names.map((name) => [name, value(name)]));
  const patterns = hosts.map(parseHostPattern);
  const listOf = (entries: string[]): string => withoutIntercepted(entries, patterns).join(",");
  const rivals = rivalVariables(env);
  const url = new URL(proxyUrl);
  const proxy = { host: url.hostname.replace(/[[\]]/g, ""), port: url.port || "80" };
  const isOwn = (name: string): boolean => Boolean(env[name] || env[name.toLowerCase()] || env[name.toUpperCase()]);
  return {
    // A probe hides the bare URL from its clients. Where the user had a proxy, they are meant to see one, so it has a slash.
    ...each([...PROXY, ...rivals.proxies], (name) => isOwn(name) ? `${proxyUrl}/` : proxyUrl),
    ...each(NO_PROXY, () => listOf(directHosts(env))),
    ...each(rivals.exemptions, (name) => listOf(entriesOf([env[name], ...directHosts(env)]))),
    ...each(BUNDLE, () => files.bundle),
    ...each(EXTRA, () => files.extra),
    ...files.curlHome && schannelVariables(files.curlHome, env),
    CHAOS_CA_FILE: files.ca,
    CHAOS_INTERCEPTED: [
      `${proxy.host}:${proxy.port}`,
      ...patterns.map(({ hostname, port = 0 }) => `${hostname}:${port}`),
    ].join(" "),
    // It would have Node's own clients use the user's proxy, which they did not.
    ...!PROXY.some(isOwn) && { NODE_USE_ENV_PROXY: "1" },
    ...javaVariables(proxy, files.keyStore, patterns, env),
  };
}
