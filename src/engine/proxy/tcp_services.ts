import type { Socket } from "node:net";
import type { OpenPage } from "../../base/api.ts";
import type { Target } from "../../net/http/target.ts";
import type { Served } from "../../net/listeners/inbound.ts";
import { TcpConnection, type TcpPort } from "../../net/tcp/connection.ts";
import type { Services } from "../../rules/rule_set/services.ts";
import { rounded } from "../journal/entry.ts";
import { windowsStartOf } from "../snapshot.ts";
import type { Delivery } from "./addressee.ts";
import type { ProxyParts } from "./exchange.ts";
import { handle } from "./handle.ts";
import { closeGently } from "../../net/http/close_gently.ts";
import { reason } from "../../base/reason.ts";
import { Cut } from "../../net/http/failures.ts";
import { windowAt } from "../../rules/conditions/time_window.ts";

/** How many of a service's connections are listed, and not just counted. */
const LISTED = 50;

/** One instance's connections to its TCP services. */
export class TcpServices {
  readonly #parts: ProxyParts;
  readonly #byName = new Map<string, { port: TcpPort; open: Set<TcpConnection> }>();
  readonly #former = new Set<string>();

  constructor(parts: ProxyParts) {
    this.#parts = parts;
  }

  /** Whether a service's port carries bare bytes. That of one which has been removed does what it did. */
  has(name: string): boolean {
    return this.#byName.has(name) || this.#former.has(name) && !this.#parts.lanes.default.services.withPort(name);
  }

  serve(name: string, socket: Socket): Served {
    const service = this.#byName.get(name);
    if (!service) {
      closeGently(socket);
      return { isIdle: true, destroy: () => socket.destroy() };
    }
    const connection = new TcpConnection(socket, service.port);
    service.open.add(connection);
    socket.once("close", () => service.open.delete(connection));
    return connection;
  }

  /** A connection cannot move, so those to a target that the config no longer has are closed, and their clients make new ones. */
  follow(services: Services): void {
    const targets = services.tcpTargets;
    for (const [name, { port, open }] of this.#byName) {
      if (targets.get(name)?.origin === port.target.origin) continue;
      this.#byName.delete(name);
      if (this.#parts.ports.services.has(name)) this.#former.add(name);
      for (const connection of open) connection.abandon();
    }
    for (const [name, target] of targets) {
      if (!this.#byName.has(name)) this.#byName.set(name, { port: this.#portOf(name, target), open: new Set() });
    }
  }

  /** Those that a fault has silenced come first, and then the oldest. */
  get connections(): OpenPage["connections"] {
    if (this.#byName.size === 0) return undefined;
    const now = performance.now();
    return [...this.#byName].map(([service, { open }]) => ({
      service,
      total: open.size,
      listed: [...open].sort((a, b) => Number(b.isSilenced) - Number(a.isSilenced)).slice(0, LISTED).map((one) => ({
        id: one.id,
        ageMs: rounded(now - one.openedAt),
        exchanges: one.exchanges,
        fromClient: one.fromClient,
        toClient: one.toClient,
        tls: one.hasTls,
        silenced: one.isSilenced,
      })),
    }));
  }

  #portOf(name: string, target: Target): TcpPort {
    const parts = this.#parts;
    const { lanes, addresses } = parts;
    const to: Delivery = {
      service: name,
      scope: name,
      site: target,
      isIntercepted: false,
      target,
      upstream: undefined,
    };
    return {
      target,
      addresses,
      rules: () => this.#rulesOf(name),
      texts: () => lanes.default.ruleSet.forTcp(name).texts,
      handle: (link) =>
        void handle(link, parts, to).catch((error) => {
          parts.notices.add(`closed a connection to ${name} on an error of the proxy's own: ${reason(error)}`);
          link.cut(new Cut());
        }),
    };
  }

  /** It changes with the version, and when a time window opens or closes, so that both reach a stream that never pauses. */
  #rulesOf(name: string): unknown {
    const { lanes, now } = this.#parts;
    // A subscriber begins no exchange, which would look for another instance's change.
    lanes.fresh();
    const { info, ruleSet } = lanes.default;
    const { timed } = ruleSet.forTcp(name);
    if (timed.length === 0) return info;
    const since = windowsStartOf(info);
    return `${info.id} ${since} ${timed.map((when) => windowAt(when, now() - since)!.open)}`;
  }
}
