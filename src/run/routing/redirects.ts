import { noGateway } from "../../engine/proxy/gateway.ts";
import { handle } from "../../engine/proxy/handle.ts";
import type { Instance } from "../../instance.ts";
import { isLocal } from "../../net/http/loopback.ts";
import { parseSite } from "../../net/http/site.ts";
import type { Target } from "../../net/http/target.ts";
import type { Listener, Redirect } from "../../net/listeners/link.ts";
import { Line } from "../../net/upstream/line.ts";
import { LocalServer } from "../../net/upstream/local_server.ts";
import { openBoth, portSettings } from "../../server.ts";
import type { Bypass } from "../origins/origins.ts";
import type { RouteAnswer } from "../probes/protocol.ts";

/** A suite may start a server for each of thousands of tests, and each destination takes two descriptors. */
const KEPT_DESTINATIONS = 100;

interface Destination {
  /** Present where the proxy is not to be noticed. */
  readonly server: LocalServer | undefined;
  listeners?: Promise<Listener[]>;
  connections: number;
  askedAt: number;
}

/** Decides which servers the proxy stands in for, and keeps a port for each. */
export class Redirects {
  readonly #instance: Instance;
  readonly #takesUnnamed: boolean;
  /** The one that was last asked for comes last. */
  readonly #destinations = new Map<string, Destination>();
  readonly #ports = new Set<number>();
  readonly #refused = new Set<number>();
  #isClosed = false;

  constructor(instance: Instance, takesUnnamed: boolean) {
    this.#instance = instance;
    this.#takesUnnamed = takesUnnamed;
  }

  hasPort(port: number): boolean {
    return this.#ports.has(port);
  }

  bypassOf(site: Target): Bypass | undefined {
    return this.#ruledOut(site) ?? (isLocal(site.hostname) && this.#refused.has(site.port) ? "refused" : undefined);
  }

  serviceAt(site: Target): RouteAnswer["service"] {
    const service = this.#instance.lanes.default.services.at(site);
    const isAnswered = service?.target ?? service?.answers ?? this.#instance.proxy.remote?.replays(site);
    return isAnswered ? "stand-in" : service && "real";
  }

  /** Gives the port that stands for a server; nothing if its client is to connect by itself. */
  async portFor(site: Target, asProxy = false): Promise<number | undefined> {
    if (this.#isClosed || this.#ruledOut(site)) return undefined;
    const destination = this.#destination(site, asProxy);
    const listens = asProxy ? await new LocalServer(site).listens() : await destination.server?.prepare() ?? true;
    if (!listens) return void this.#refused.add(site.port);
    if (this.#isClosed) return undefined;
    this.#refused.delete(site.port);
    const [{ port }] = await (destination.listeners ??= this.#listen(site, destination).catch((error) => {
      destination.listeners = undefined;
      throw error;
    }));
    return port;
  }

  /** A test that is over has no retry left to make. */
  closeSpares(): void {
    for (const { server } of this.#destinations.values()) server?.closeSpares();
  }

  async close(graceMs: number): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#destinations.keys()].map((key) => this.#remove(key, graceMs)));
  }

  #ruledOut(site: Target): Bypass | undefined {
    const { addresses, remote, lanes: { default: { services, config } } } = this.#instance.proxy;
    const isHere = isLocal(site.hostname);
    if (addresses.has(site) || isHere && this.#ports.has(site.port)) return "own";
    if (services.at(site) || remote?.covers(site)) return undefined;
    if (!isHere) return "remote";
    return config.discover && this.#takesUnnamed ? undefined : "local";
  }

  #destination(site: Target, asProxy: boolean): Destination {
    const service = this.#instance.lanes.default.services.at(site);
    const isInvisible = !asProxy && isLocal(site.hostname) && !service?.target && !service?.upstream &&
      !service?.answers;
    const key = `${site.origin} ${isInvisible}`;
    const destination = this.#destinations.get(key) ??
      { server: isInvisible ? new LocalServer(site) : undefined, connections: 0, askedAt: 0 };
    destination.askedAt = performance.now();
    this.#destinations.delete(key);
    this.#destinations.set(key, destination);
    for (const [old, { connections, server, askedAt }] of this.#destinations) {
      if (this.#destinations.size <= KEPT_DESTINATIONS) break;
      if (connections === 0 && !server?.isAwaited && askedAt < destination.askedAt - 1000) this.#remove(old, 0);
    }
    return destination;
  }

  async #listen(site: Target, destination: Destination): Promise<Listener[]> {
    const instance = this.#instance;
    const { listenOnSockets } = await import("../../net/listeners/socket_listener.ts");
    const open = listenOnSockets({
      ...portSettings(instance),
      gateway: noGateway,
      contextFor: (name = "") => instance.certificates.forHost((parseSite("https", name) ?? site).hostname),
      redirect(tcp): Redirect {
        destination.connections++;
        tcp.once("close", () => destination.connections--);
        return destination.server ? new Line(destination.server) : { authority: authorityOf(site) };
      },
    });
    const listeners = await openBoth(open, (_, { link }) => handle(link, instance.proxy), { port: 0 });
    this.#ports.add(listeners[0].port);
    return listeners;
  }

  async #remove(key: string, graceMs: number): Promise<void> {
    const { server, listeners } = this.#destinations.get(key)!;
    this.#destinations.delete(key);
    server?.close();
    await Promise.all((await listeners?.catch(() => []) ?? []).map(async (listener) => {
      await listener.close(graceMs);
      if (!this.#isClosed) this.#ports.delete(listener.port);
    }));
  }
}

/** With its port, even the usual one, since a connection's scheme is known only once it is used. */
function authorityOf({ host, port }: Target): string {
  return `${host.replace(/:\d+$/, "")}:${port}`;
}
