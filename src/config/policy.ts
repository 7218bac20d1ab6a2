import type { Health } from "../api.ts";
import type { Privilege } from "../faults/fault.ts";
import { hostPrivileges } from "../faults/support/host_header.ts";
import { OwnAddresses } from "../http/own_addresses.ts";
import { DEMO, parseTarget } from "../http/target.ts";
import { coversDomains, parseHostPattern } from "../schema/host_pattern.ts";
import type { Path, Problem } from "../schema/issue.ts";
import { READERS } from "../schema/spellings.ts";
import { listRules } from "./rule_list.ts";
import type { Config, UpstreamOptions } from "./schema.ts";
import { servicesWithPorts } from "./service_list.ts";

const NOT_ON_EDGE = "the edge listener takes no services: Deno Deploy serves one port, and its terms forbid forward " +
  "proxies. Use the socket listener, or a lane with a target for each API";

export interface PolicyOptions {
  allowScripts?: boolean;
  /** Origins, or `*`, that a config may name besides the file's. Without this list, any may be named. */
  allowedTargets?: readonly string[];
  /** Whether other instances may serve the same rules. */
  isShared?: boolean;
  listener?: Health["listener"];
}

/** What a config may do, by where it comes from. The file is trusted, and what it does is allowed to the others. */
export class Policy {
  readonly addresses: OwnAddresses = new OwnAddresses();
  readonly #options: PolicyOptions;
  #startOrigins?: Set<string>;
  #inFile = new Set<string>();

  constructor(options: PolicyOptions = {}) {
    this.#options = options;
  }

  /** Objections to the start-up config, which has a say in the port that the proxy is about to listen on. */
  atStart(host: string, portFor: (configured: number | undefined) => number): (config: Config) => Problem[] {
    return (config) => {
      this.addresses.add(host, portFor(config.port));
      // These count as the proxy's only once they are open, since `run` takes others.
      const planned = new OwnAddresses();
      const clashes = servicesWithPorts(config).flatMap(([name, { port }]) => {
        if (port) planned.add(host, port);
        const message = `${port} is the proxy's own port; give the service another, or use --port`;
        return port && this.addresses.hasPort(port) ? [{ path: ["services", name, "port"], message }] : [];
      });
      return [...clashes, ...this.toTrusted(config), ...this.#loops(privilegesOf(config), planned)];
    };
  }

  trust(config: Config): void {
    const privileges = privilegesOf(config);
    this.#inFile = new Set(privileges.map(nameOf));
    this.#startOrigins ??= new Set(
      privileges.filter(({ kind }) => kind !== "script" && kind !== "setting").map(nameOf),
    );
  }

  /** Objections to a config from the file or the library API. */
  readonly toTrusted = (config: Config): Problem[] => this.#unworkable(config, privilegesOf(config));

  /** Objections to a config from HTTP or from a store. Nothing of it has been evaluated. */
  readonly toUntrusted = (config: Config): Problem[] => {
    const privileges = privilegesOf(config);
    const refused = privileges.filter((privilege) => !this.#allows(privilege));
    return [
      ...refused.filter(({ path }, i) => path !== refused[i - 1]?.path)
        .map((privilege) => ({ path: privilege.path, message: whyRefused(privilege) })),
      ...this.#unworkable(config, privileges),
    ];
  };

  /** What no config may do, wherever it comes from. */
  #unworkable(config: Config, privileges: Privilege[]): Problem[] {
    return [...this.#loops(privileges), ...this.#unshareable(config), ...this.#unfitServices(config)];
  }

  #allows(privilege: Privilege): boolean {
    const { allowScripts = false, allowedTargets } = this.#options;
    if (this.#inFile.has(nameOf(privilege)) || this.#startOrigins?.has(nameOf(privilege))) return true;
    if (privilege.kind === "script") return allowScripts;
    if (!allowedTargets) return true;
    if (privilege.kind === "setting") return false;
    const covers = privilege.kind === "origin" || privilege.kind === "stand-in" ? sameOrigin : sameHost;
    return allowedTargets.includes("*") || allowedTargets.some((allowed) => covers(allowed, privilege.value));
  }

  #unfitServices({ services = {} }: Config): Problem[] {
    const all = Object.entries(services);
    if (this.#options.listener === "edge") return all.length > 0 ? [{ path: ["services"], message: NOT_ON_EDGE }] : [];
    return all.flatMap(([name, { host, target }]) => {
      if (host === undefined) return [];
      const { hostname, port } = parseHostPattern(host);
      const isOpen = !/[^*.]/.test(hostname) || target === undefined && coversDomains(hostname);
      const message = port !== undefined && this.addresses.has({ hostname, port })
        ? `${host} is this proxy itself; name the real API, or use --port`
        : isOpen && !this.addresses.isLoopback &&
          `beyond loopback, ${host} would make this an open proxy; name a host, or a domain as in "*.example.com"`;
      return message ? [{ path: ["services", name, "host"], message }] : [];
    });
  }

  #unshareable(config: Config): Problem[] {
    return (this.#options.isShared ? listRules(config) : []).flatMap(({ path, faults }) =>
      faults.filter(({ fault }) => fault.needsOneInstance).map(({ fault: { name } }) => ({
        path: [...path, name],
        message: `${name} needs the instance that holds the request, so it cannot be used with a store or workers`,
      }))
    );
  }

  #loops(privileges: Privilege[], addresses = this.addresses): Problem[] {
    return privileges.filter(({ kind, value }) => kind === "origin" && addresses.has(parseTarget(value)))
      .map(({ path, value }) => ({
        path,
        message: `${value} is this proxy itself, so requests would go round for ever; name the real API, or use --port`,
      }));
  }
}

function privilegesOf(config: Config): Privilege[] {
  const privileges: Privilege[] = [];
  if (config.target) privileges.push({ kind: "origin", value: config.target, path: ["target"] });
  if (config.otel) {
    privileges.push({ kind: "origin", value: config.otel.endpoint, path: ["otel", "endpoint"] });
    privileges.push(...hostPrivileges(config.otel.headers, ["otel", "headers"]));
  }
  privileges.push(...settingsOf(config.upstream, ["upstream"]));
  for (const [name, { target, host, upstream }] of Object.entries(config.services ?? {})) {
    const path = ["services", name, "host"];
    if (host) privileges.push({ kind: "host", value: host, path });
    const at = ["services", name, "target"];
    if (target) privileges.push({ kind: "origin", value: target, path: at });
    else privileges.push({ kind: "real-host", value: host!, path });
    if (target && host && target !== DEMO) privileges.push({ kind: "stand-in", value: target, path: at });
    privileges.push(...settingsOf(upstream, ["services", name, "upstream"]));
  }
  for (const { path, faults } of listRules(config)) {
    for (const { fault, options } of faults) {
      for (const privilege of fault.powers?.(options) ?? []) {
        privileges.push({ ...privilege, path: [...path, fault.name, ...privilege.path] });
      }
    }
  }
  // The demo is no place on the network, so naming it takes no privilege.
  return privileges.filter(({ kind, value }) => kind !== "origin" || parseTarget(value).transport === "network");
}

function settingsOf(upstream: UpstreamOptions | undefined, parent: Path): Privilege[] {
  return (["preserveHost", "insecure"] as const).filter((value) => upstream?.[value])
    .map((value) => ({ kind: "setting", value, path: [...parent, value] }));
}

function nameOf({ kind, value }: Privilege): string {
  return `${kind} ${kind === "origin" || kind === "stand-in" ? new URL(value).origin : value}`;
}

function whyRefused({ kind, value }: Privilege): string {
  if (kind === "script") {
    return "a script runs with the proxy's rights, so it must be one of the config file's, byte for byte; " +
      "put it there, or start the proxy with --allow-scripts";
  }
  if (kind === "setting") return `with a token, ${value} is allowed only if the config file has it too`;
  if (kind === "host" || kind === "real-host") {
    return `with a token, ${value} may be intercepted only as the config file has it, or if CHAOS_ALLOWED_TARGETS names it`;
  }
  return `${new URL(value).origin} is not an allowed origin; add it to CHAOS_ALLOWED_TARGETS`;
}

/** An origin with no port allows its host on any. */
function sameHost(allowed: string, host: string): boolean {
  const origin = String(READERS.url(allowed));
  if (!URL.canParse(origin)) return false;
  const { hostname, port, host: written } = parseTarget(origin);
  const pattern = parseHostPattern(host);
  return pattern.hostname === hostname && (pattern.port === undefined ? !/:\d+$/.test(written) : pattern.port === port);
}

function sameOrigin(allowed: string, url: string): boolean {
  const origin = String(READERS.url(allowed));
  return URL.canParse(origin) && new URL(origin).origin === new URL(url).origin;
}
