import { delimiter } from "node:path";
import { isLoopback } from "../http/loopback.ts";
import { type HostPattern, parseHostPattern } from "../schema/host_pattern.ts";
import { KEY_STORE_PASSWORD, writeTrustFiles } from "./trust_files.ts";

type Environment = Record<string, string | undefined>;

const PROXY = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "grpc_proxy"];
const NO_PROXY = ["no_proxy", "NO_PROXY", "no_grpc_proxy"];
const EXTRA = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];
const BUNDLE = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "AWS_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "HTTPLIB2_CA_CERTS",
  "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
];

/** A suite's calls to its own servers would otherwise get a 502 where they expect a refused connection. */
const USUAL_NO_PROXY = "localhost,127.0.0.1,::1";

export interface Interception {
  proxyUrl: string;
  hosts: readonly string[];
  /** The CA's certificate. */
  ca: string;
  /** Gets the files that the variables name. */
  folder: string;
}

/** The variables that send a client through the proxy and have it trust the CA, on top of what `env` has it do. */
export function interceptionVariables(
  { proxyUrl, hosts, ca, folder }: Interception,
  env: Environment,
): Record<string, string> {
  const given = (names: string[]): string[] => [...new Set(names.flatMap((name) => env[name] || []))];
  const all = (names: string[], value: string): object => Object.fromEntries(names.map((name) => [name, value]));
  const files = writeTrustFiles(folder, ca, { extra: given(EXTRA), bundle: given(BUNDLE) });
  const direct = directHosts(env, hosts.map(parseHostPattern));
  const { hostname, port } = new URL(proxyUrl);
  const java = [
    ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=${hostname} -D${scheme}.proxyPort=${port || 80}`),
    `-Dhttp.nonProxyHosts=${direct.map((host) => host.replace(/^\./, "*.").replace(/^::1$/, "[::1]")).join("|")}`,
    `"-Djavax.net.ssl.trustStore=${files.keyStore}" -Djavax.net.ssl.trustStoreType=JKS`,
    `-Djavax.net.ssl.trustStorePassword=${KEY_STORE_PASSWORD}`,
  ];
  return {
    ...all(PROXY, proxyUrl),
    ...all(NO_PROXY, direct.join(",")),
    ...all(BUNDLE, files.bundle),
    ...all(EXTRA, files.extra),
    CHAOS_CA_FILE: files.ca,
    CHAOS_INTERCEPTED: [proxyUrl, ...hosts].join(" "),
    NODE_USE_ENV_PROXY: "1",
    NODE_OPTIONS: [...given(["NODE_OPTIONS"]), `--require ${JSON.stringify(files.nodeHook)}`].join(" "),
    PYTHONPATH: [files.pythonHook, ...given(["PYTHONPATH"])].join(delimiter),
    JAVA_TOOL_OPTIONS: [...given(["JAVA_TOOL_OPTIONS"]), ...java].join(" "),
  };
}

/** The user's own list of hosts that need no proxy, without those entries that would let an intercepted one slip by. */
function directHosts(env: Environment, intercepted: readonly HostPattern[]): string[] {
  const lists = NO_PROXY.flatMap((name) => env[name] ?? []);
  const entries = new Set((lists.length > 0 ? lists.join() : USUAL_NO_PROXY).toLowerCase().split(/[,\s]+/));
  return [...entries].filter((entry) => {
    const name = entry.replace(/^\*?\.?/, "").replace(/^([^:]*):\d+$/, "$1");
    return name !== "" && !intercepted.some(({ hostname, port = 443, fits }) =>
      // To Java, one entry brings in every loopback name.
      `.${hostname}`.endsWith(`.${name}`) || isLoopback(hostname) && isLoopback(name) ||
      hostname !== "*" && fits({ hostname: name, port })
    );
  });
}
