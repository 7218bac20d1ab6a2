// The proxies that the user's environment names. Ours takes their place in the command's, and so has to use them itself.
import type { Target } from "../../net/http/target.ts";
import { type HttpProxy, parseProxy } from "../../net/upstream/http_proxy.ts";
import type { Environment } from "../probes/language.ts";
import { javaProperties } from "./java.ts";
import { entriesOf, exempts, LOOPBACK, NO_PROXY } from "./no_proxy.ts";

/** The variables that only some clients read, and prefer to the usual ones. */
const OF_SOME_CLIENTS = {
  http: /^(npm_config_(http[_-])?proxy|(yarn|global_agent)_http_proxy)$/i,
  https: /^(npm_config_(https[_-])?proxy|(yarn|global_agent)_https?_proxy|grpc_proxy)$/i,
};
const FOR_ALL = /^all_proxy$/i;

/** Likewise, for the hosts that need no proxy. */
const EXEMPTIONS_OF_SOME = /^(npm_config_no_?proxy|global_agent_no_proxy)$/i;

const setIn = (env: Environment, ...patterns: RegExp[]): string[] =>
  Object.keys(env).filter((name) => env[name] && patterns.some((pattern) => pattern.test(name))).sort();

/** The variables that are set, besides the usual ones, and would take a client past our proxy. */
export function rivalVariables(env: Environment): { proxies: string[]; exemptions: string[] } {
  return {
    proxies: setIn(env, FOR_ALL, ...Object.values(OF_SOME_CLIENTS)),
    exemptions: setIn(env, EXEMPTIONS_OF_SOME),
  };
}

/** Each setting that names a proxy for a scheme, with its value. Those that most clients read come first. */
function settingsFor(scheme: "http" | "https", env: Environment): [name: string, url: string][] {
  const usual = [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`].filter((name) => env[name]);
  const names = [...usual, ...setIn(env, FOR_ALL), ...setIn(env, OF_SOME_CLIENTS[scheme])];
  const settings = names.map((name): [string, string] => [name, env[name]!]);
  const { [`${scheme}.proxyHost`]: host, [`${scheme}.proxyPort`]: port = scheme === "http" ? 80 : 443 } =
    javaProperties(env);
  return host ? [...settings, [`Java's ${scheme}.proxyHost`, `${host}:${port}`]] : settings;
}

interface Surroundings {
  /** A shell may still have the variables of an earlier proxy on the same port. */
  isSelf(address: Target): boolean;
  /** Hears of a proxy that is needed, and cannot be used. */
  warn(message: string): void;
}

/** Whether the environment names a proxy, other than by an earlier chaos-edge's variables. */
export function hasOwnProxy(env: Environment): boolean {
  return !env.CHAOS_INTERCEPTED && settingsFor("http", env).length + settingsFor("https", env).length > 0;
}

/** Gives the proxy that the environment has for a site. */
export function ownProxies(env: Environment, { isSelf, warn }: Surroundings): (site: Target) => HttpProxy | undefined {
  const lists = [...NO_PROXY, ...setIn(env, EXEMPTIONS_OF_SOME)].map((name) => env[name]);
  const isExempt = exempts(entriesOf([...lists, javaProperties(env)["http.nonProxyHosts"], ...LOOPBACK]));
  const [plain, secure] = (["http", "https"] as const).map((scheme) => {
    const [[name, text] = []] = settingsFor(scheme, env);
    if (!text) return undefined;
    const url = text.includes("://") ? text : `http://${text}`;
    return { name, proxy: /^http:/i.test(url) && URL.canParse(url) ? parseProxy(url) : undefined };
  });
  return (site) => {
    // Some clients tunnel plain HTTP too, and a tunnel does not say what it will carry.
    const own = site.secure && site.port !== 80 ? secure : plain;
    if (!own || site.transport !== "network" || isExempt(site) || isSelf(site)) {
      return undefined;
    }
    if (!own.proxy) {
      warn(`${own.name} names no http:// proxy, which is the only kind that can be used, so hosts are called directly`);
    }
    return own.proxy && !isSelf(own.proxy.address) ? own.proxy : undefined;
  };
}
