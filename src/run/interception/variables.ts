import { isLoopback } from "../../net/http/loopback.ts";
import { type HostPattern, parseHostPattern } from "../../rules/schema/host_pattern.ts";
import { socketPattern } from "./socket_pattern.ts";
import { BUNDLE, EXTRA, type TrustFiles } from "./trust_files.ts";

type Environment = Record<string, string | undefined>;

const PROXY = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "grpc_proxy"];
const NO_PROXY = ["no_proxy", "NO_PROXY", "no_grpc_proxy"];

/** A suite's calls to its own servers would otherwise get a 502 where they expect a refused connection. */
const LOOPBACK = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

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
  const given = (names: string[]): string[] => [...new Set(names.flatMap((name) => env[name] || []))];
  const all = (names: string[], value: string): object => Object.fromEntries(names.map((name) => [name, value]));
  const added = (name: string, ...words: string[]): object => ({ [name]: [...given([name]), ...words].join(" ") });
  const patterns = hosts.map(parseHostPattern);
  const direct = directHosts(env, patterns);
  const url = new URL(proxyUrl);
  const [host, port] = [url.hostname.replace(/[[\]]/g, ""), url.port || 80];
  return {
    ...all(PROXY, proxyUrl),
    ...all(NO_PROXY, direct.join(",")),
    ...all(BUNDLE, files.bundle),
    ...all(EXTRA, files.extra),
    CHAOS_CA_FILE: files.ca,
    CHAOS_INTERCEPTED: `${host} ${port} ${socketPattern(patterns)}`,
    NODE_USE_ENV_PROXY: "1",
    ...added(
      "JAVA_TOOL_OPTIONS",
      ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=${host} -D${scheme}.proxyPort=${port}`),
      `-Dhttp.nonProxyHosts=${direct.map((host) => host.replace(/^\./, "*.").replace(/^::1$/, "[::1]")).join("|")}`,
      `"-Djavax.net.ssl.trustStore=${files.keyStore}"`,
    ),
  };
}

/**
 * The user's own list of hosts that need no proxy, and loopback unless that list is set and empty, without the entries
 * that would let an intercepted host slip by.
 */
function directHosts(env: Environment, intercepted: readonly HostPattern[]): string[] {
  const lists = NO_PROXY.flatMap((name) => env[name] ?? []);
  if (lists.length > 0 && lists.join("") === "") return [];
  const entries = new Set([...lists, ...LOOPBACK].join().toLowerCase().split(/[,\s]+/));
  return [...entries].filter((entry) => {
    const name = entry.replace(/^\*?\.?/, "").replace(/^([^:]*):\d+$/, "$1");
    return name !== "" && !intercepted.some(({ hostname, port = 443, fits }) =>
      // To Java, one entry brings in every loopback name.
      `.${hostname}`.endsWith(`.${name}`) || isLoopback(hostname) && isLoopback(name) ||
      hostname !== "*" && fits({ hostname: name, port })
    );
  });
}
