import type { ServicesOptions } from "../config/service_schema.ts";
import { parseTarget, type Target } from "../../net/http/target.ts";
import { type HostPattern, parseHostPattern } from "../schema/host_pattern.ts";
import { type Answers, compileAnswers } from "./answers.ts";
import { compileUpstream, type Upstream } from "./upstream.ts";
import { isTcpUrl } from "../../base/shared/tcp_url.ts";

export interface Service {
  readonly name: string;
  readonly host?: HostPattern;
  readonly target?: Target;
  readonly upstream?: Upstream;
  readonly answers?: Answers;
}

/** A config's services, compiled. */
export class Services {
  /** The most specific first. */
  readonly #intercepted: readonly Service[];
  readonly #withPorts: ReadonlyMap<string, Service>;

  /** `since` is when they take effect. */
  constructor(options: ServicesOptions = {}, since = 0) {
    const all = Object.entries(options).map(([name, { host, target, upstream, ...rest }]): Service => ({
      name,
      host: host === undefined ? undefined : parseHostPattern(host),
      target: target === undefined ? undefined : parseTarget(target),
      upstream: compileUpstream(upstream, ["services", name, "upstream"]),
      answers: compileAnswers(rest, ["services", name], since),
    }));
    this.#intercepted = all.filter(({ host }) => host).sort((a, b) => specificity(b.host!) - specificity(a.host!));
    this.#withPorts = new Map(all.filter(({ host }) => !host).map((service) => [service.name, service]));
  }

  get intercepts(): boolean {
    return this.#intercepted.length > 0;
  }

  /** By the service's name. */
  get tcpTargets(): ReadonlyMap<string, Target> {
    return new Map(
      [...this.#withPorts].flatMap(([name, { target }]) => isTcpUrl(target?.origin) ? [[name, target!] as const] : []),
    );
  }

  at(site: Target): Service | undefined {
    return this.#intercepted.find(({ host }) => host!.fits(site));
  }

  /** Whether it is intercepted on any port. */
  hasHostname(hostname: string): boolean {
    return this.#intercepted.some(({ host }) => host!.fits({ hostname, port: host!.port ?? 0 }));
  }

  withPort(name: string): Service | undefined {
    return this.#withPorts.get(name);
  }
}

/** A whole name comes before a wildcard, a longer one before a shorter, and one port before any. */
function specificity({ hostname, port }: HostPattern): number {
  const name = hostname.includes("*") ? hostname.replaceAll("*", "").length : 1000;
  return 2 * name + Number(port !== undefined);
}
