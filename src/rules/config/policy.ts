import type { Health } from "../../base/api.ts";
import type { Privilege } from "../faults/fault.ts";
import { OwnAddresses } from "../../net/http/own_addresses.ts";
import { parseTarget } from "../../net/http/target.ts";
import { coversDomains, parseHostPattern } from "../schema/host_pattern.ts";
import type { Problem } from "../schema/issue.ts";
import { unfitRecordings } from "./answer_keys.ts";
import { type Grants, GUARDS, keyOf, privilegesOf } from "./privileges.ts";
import { listRules } from "./rule_list.ts";
import type { Config } from "./schema.ts";
import { servicesWithPorts } from "./service_list.ts";
import { unfitFiles } from "./tls_files.ts";
import { tcpServices } from "./tcp_rules.ts";

const NOT_ON_EDGE = "the edge listener takes no services: Deno Deploy serves one port, and its terms forbid forward " +
  "proxies. Use the socket listener, or a lane with a target for each API";

const NO_SOCKET =
  "a TCP service needs a socket and a port of its own, and the edge listener gets only HTTP requests. " +
  "Use the socket listener";

export interface PolicyOptions extends Grants {
  /** Whether other instances may serve the same rules. */
  isShared?: boolean;
  listener?: Health["listener"];
}

/** What a config may do, by where it comes from. The file is trusted, and what it does is allowed to the others. */
export class Policy {
  readonly addresses: OwnAddresses = new OwnAddresses();
  readonly #options: PolicyOptions;
  #fromStart?: Set<string>;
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
    this.#inFile = new Set(privileges.map(keyOf));
    this.#fromStart ??= new Set(privileges.filter(({ kind }) => GUARDS[kind].lasts).map(keyOf));
  }

  /** Objections to a config from the file or the library API. */
  readonly toTrusted = (
    config: Config,
  ): Problem[] => [
    ...this.#unworkable(config, privilegesOf(config)),
    ...unfitFiles(config),
    ...unfitRecordings(config),
  ];

  /** Objections to a config from HTTP or from a store. Nothing of it has been evaluated. */
  readonly toUntrusted = (config: Config): Problem[] => {
    const privileges = privilegesOf(config);
    const refused = privileges.filter((privilege) => !this.#allows(privilege));
    return [
      ...refused.filter(({ path }, i) => path !== refused[i - 1]?.path)
        .map(({ kind, value, path }) => ({ path, message: GUARDS[kind].whyRefused(value) })),
      ...this.#unworkable(config, privileges),
      // Not even whether a file exists is told of one that is refused.
      ...refused.length > 0 ? [] : [...unfitFiles(config), ...unfitRecordings(config)],
    ];
  };

  /** What no config may do, wherever it comes from. */
  #unworkable(config: Config, privileges: Privilege[]): Problem[] {
    return [...this.#loops(privileges), ...this.#unshareable(config), ...this.#unfitServices(config)];
  }

  #allows(privilege: Privilege): boolean {
    const { kind, value } = privilege;
    const key = keyOf(privilege);
    return this.#inFile.has(key) || this.#fromStart?.has(key) || GUARDS[kind].isGranted(value, this.#options);
  }

  #unfitServices({ services = {} }: Config): Problem[] {
    const all = Object.entries(services);
    if (this.#options.listener === "edge") {
      const tcp = tcpServices(services).map((name) => ({ path: ["services", name, "target"], message: NO_SOCKET }));
      return tcp.length < all.length ? [{ path: ["services"], message: NOT_ON_EDGE }, ...tcp] : tcp;
    }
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
    return privileges.filter(({ kind, value }) =>
      (kind === "origin" || kind === "proxy") && addresses.has(parseTarget(value))
    )
      .map(({ kind, path, value }) => ({
        path,
        message: kind === "proxy"
          ? "this is the proxy's own address, so requests would go round for ever; name the other proxy, or use --port"
          : `${
            parseTarget(value).text
          } is this proxy itself, so requests would go round for ever; name the real API, or use --port`,
      }));
  }
}
