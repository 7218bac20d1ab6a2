// Java reads no proxy variable and no PEM file, but it takes system properties from its environment.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { isLocal } from "../../net/http/loopback.ts";
import type { HostPattern } from "../../rules/schema/host_pattern.ts";
import type { Environment } from "../probes/language.ts";
import { directHosts, entriesOf, withoutIntercepted } from "./no_proxy.ts";

/** Each of these outranks those before it. Start scripts put the middle ones on the command line. */
const [FIRST, LAST] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"];
const LATER = ["JDK_JAVA_OPTIONS", "JAVA_OPTS", "MAVEN_OPTS", "GRADLE_OPTS", "SBT_OPTS", LAST];

const STORE = "javax.net.ssl.trustStore";

/** The system properties that the user's variables set. */
export function javaProperties(env: Environment, variables = [FIRST, ...LATER]): Environment {
  const words = variables.flatMap((name) => env[name]?.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []);
  const unquoted = words.map((word) => word.replace(/(["'])(.*?)\1/g, "$2"));
  return Object.fromEntries(unquoted.filter((word) => /^-D.+=/.test(word)).map((word) => word.slice(2).split(/=(.*)/)));
}

export function javaVariables(
  proxy: { host: string; port: string },
  keyStore: string,
  intercepted: readonly HostPattern[],
  env: Environment,
): Record<string, string> {
  const given = javaProperties(env);
  const properties = {
    "http.proxyHost": proxy.host,
    "http.proxyPort": proxy.port,
    "https.proxyHost": proxy.host,
    "https.proxyPort": proxy.port,
    "http.nonProxyHosts": nonProxyHosts(entriesOf([...directHosts(env), given["http.nonProxyHosts"]]), intercepted),
    [STORE]: keyStore,
    ...given[`${STORE}Type`] && { [`${STORE}Type`]: "PKCS12" },
  };
  const words = Object.entries(properties).map(([name, value]) => `"-D${name}=${value}"`);
  // A JVM announces each of these variables, so the last is used only where it has to be.
  const isOutranked = Object.keys(javaProperties(env, LATER)).some((name) => name in properties);
  return Object.fromEntries(
    (isOutranked ? [FIRST, LAST] : [FIRST]).map((name) => [name, [env[name], ...words].filter(Boolean).join(" ")]),
  );
}

function nonProxyHosts(direct: readonly string[], intercepted: readonly HostPattern[]): string {
  // The JDK adds every loopback name to any list but an empty one.
  if (intercepted.some(({ hostname }) => isLocal(hostname) || hostname.startsWith("127."))) return "";
  return withoutIntercepted(direct, intercepted).map((host) => host.replace(/^\./, "*.").replace(/^::1$/, "[::1]"))
    .join("|");
}

/** The roots in the user's own trust store, as PEM. Only Java's own tool reads every kind. */
export function ownJavaRoots(env: Environment): string {
  const { [STORE]: store, [`${STORE}Password`]: password, [`${STORE}Type`]: type } = javaProperties(env);
  if (!store) return "";
  const options = [...password ? ["-storepass:env", "STORE_PASSWORD"] : [], ...type ? ["-storetype", type] : []];
  const keytool = env.JAVA_HOME ? join(env.JAVA_HOME, "bin", "keytool") : "keytool";
  return spawnSync(keytool, ["-list", "-rfc", "-keystore", store, ...options], {
    env: { ...env, STORE_PASSWORD: password ?? "" },
    input: "\n",
    encoding: "latin1",
    maxBuffer: 64 * 1024 * 1024,
  }).stdout ?? "";
}
