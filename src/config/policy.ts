import type { Privilege } from "../faults/fault.ts";
import { hostPrivileges } from "../faults/support/host_header.ts";
import { isLoopback, isWildcard } from "../http/loopback.ts";
import { parseTarget } from "../http/target.ts";
import type { Problem } from "../schema/issue.ts";
import { READERS } from "../schema/spellings.ts";
import { listRules } from "./rule_list.ts";
import type { Config } from "./schema.ts";

export interface PolicyOptions {
  allowScripts?: boolean;
  /** Origins, or `*`, that a config may name besides the file's. Without this list, any may be named. */
  allowedTargets?: readonly string[];
  /** Whether other instances may serve the same rules. */
  isShared?: boolean;
}

/** What a config may do, by where it comes from. The file is trusted, and what it does is allowed to the others. */
export class Policy {
  readonly #options: PolicyOptions;
  readonly #listening: { host: string; port: number }[] = [];
  #startOrigins?: Set<string>;
  #inFile = new Set<string>();

  constructor(options: PolicyOptions = {}) {
    this.#options = options;
  }

  listensOn(host: string, port: number): void {
    this.#listening.push({ host: host === "localhost" ? "127.0.0.1" : host, port });
  }

  /** Objections to the start-up config, which has a say in the port that the proxy is about to listen on. */
  atStart(host: string, portFor: (configured: number | undefined) => number): (config: Config) => Problem[] {
    return (config) => {
      this.listensOn(host, portFor(config.port));
      return this.toTrusted(config);
    };
  }

  trust(config: Config): void {
    const privileges = privilegesOf(config);
    this.#inFile = new Set(privileges.map(nameOf));
    this.#startOrigins ??= new Set(privileges.filter(({ kind }) => kind === "origin").map(nameOf));
  }

  /** Objections to a config from the file or the library API. */
  readonly toTrusted = (
    config: Config,
  ): Problem[] => [...this.#loops(privilegesOf(config)), ...this.#unshareable(config)];

  /** Objections to a config from HTTP or from a store. Nothing of it has been evaluated. */
  readonly toUntrusted = (config: Config): Problem[] => {
    const privileges = privilegesOf(config);
    const refused = privileges.filter((privilege) => !this.#allows(privilege));
    return [
      ...refused.map((privilege) => ({ path: privilege.path, message: whyRefused(privilege) })),
      ...this.#loops(privileges),
      ...this.#unshareable(config),
    ];
  };

  #allows(privilege: Privilege): boolean {
    const { allowScripts = false, allowedTargets } = this.#options;
    if (this.#inFile.has(nameOf(privilege)) || this.#startOrigins?.has(nameOf(privilege))) return true;
    if (privilege.kind === "script") return allowScripts;
    if (!allowedTargets) return true;
    if (privilege.kind === "setting") return false;
    return allowedTargets.includes("*") ||
      allowedTargets.some((allowed) => sameOrigin(allowed, privilege.value));
  }

  #unshareable(config: Config): Problem[] {
    return (this.#options.isShared ? listRules(config) : []).flatMap(({ path, faults }) =>
      faults.filter(({ fault }) => fault.needsOneInstance).map(({ fault: { name } }) => ({
        path: [...path, name],
        message: `${name} needs the instance that holds the request, so it cannot be used with a store or workers`,
      }))
    );
  }

  #loops(privileges: Privilege[]): Problem[] {
    return privileges.filter(({ kind, value }) => kind === "origin" && this.#isSelf(new URL(value)))
      .map(({ path, value }) => ({
        path,
        message: `${value} is this proxy itself, so requests would go round for ever; name the real API, or use --port`,
      }));
  }

  #isSelf({ hostname, port, protocol }: URL): boolean {
    const isHere = (host: string): boolean =>
      hostname.replace(/[[\]]/g, "") === host || isWildcard(hostname) ||
      (isWildcard(host) ? isLoopback(hostname) : isLoopback(host) && isLoopback(hostname) && !/^127\./.test(hostname));
    const number = Number(port || (protocol === "https:" ? 443 : 80));
    return this.#listening.some((address) => address.port === number && isHere(address.host));
  }
}

function privilegesOf(config: Config): Privilege[] {
  const privileges: Privilege[] = [];
  if (config.target) privileges.push({ kind: "origin", value: config.target, path: ["target"] });
  if (config.otel) {
    privileges.push({ kind: "origin", value: config.otel.endpoint, path: ["otel", "endpoint"] });
    privileges.push(...hostPrivileges(config.otel.headers, ["otel", "headers"]));
  }
  for (const value of ["preserveHost", "insecure"] as const) {
    if (config.upstream?.[value]) privileges.push({ kind: "setting", value, path: ["upstream", value] });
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

function nameOf({ kind, value }: Privilege): string {
  return `${kind} ${kind === "origin" ? new URL(value).origin : value}`;
}

function whyRefused({ kind, value }: Privilege): string {
  if (kind === "script") {
    return "a script runs with the proxy's rights, so it must be one of the config file's, byte for byte; " +
      "put it there, or start the proxy with --allow-scripts";
  }
  if (kind === "setting") return `with a token, ${value} is allowed only if the config file has it too`;
  return `${new URL(value).origin} is not an allowed origin; add it to CHAOS_ALLOWED_TARGETS`;
}

function sameOrigin(allowed: string, url: string): boolean {
  const origin = String(READERS.url(allowed));
  return URL.canParse(origin) && new URL(origin).origin === new URL(url).origin;
}
