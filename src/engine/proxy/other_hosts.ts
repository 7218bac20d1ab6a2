import type { Socket } from "node:net";
import { ProxyError } from "../../net/http/failures.ts";
import type { OwnAddresses } from "../../net/http/own_addresses.ts";
import type { Target } from "../../net/http/target.ts";
import type { Services } from "../../rules/rule_set/services.ts";
import { refuseLoop } from "../../net/upstream/dial.ts";
import { type HttpProxy, noAnswer, openTunnel } from "../../net/upstream/http_proxy.ts";
import type { Opening } from "../../net/upstream/open_socket.ts";

const MAX_LISTED = 200;

/** The hosts that clients reach through the proxy, and that it does not intercept. */
export class OtherHosts {
  /** The first that were asked for. */
  readonly seen: Set<string> = new Set();
  readonly #addresses: OwnAddresses;
  readonly #tunnels = new Map<Socket, Target>();

  constructor(addresses: OwnAddresses) {
    this.#addresses = addresses;
  }

  /** Throws a `ProxyError` beyond loopback, where to let any host pass would make an open proxy. */
  admit(site: Target): void {
    if (!this.#addresses.isLoopback) {
      const why = "beyond loopback this proxy carries only the hosts that it intercepts; add it to services";
      throw new ProxyError("not-intercepted", `${site.host} is not intercepted, and ${why}`);
    }
    if (this.seen.size < MAX_LISTED && !this.#addresses.has(site)) this.seen.add(site.host);
  }

  /**
   * Connects for a `CONNECT`. Throws a `ProxyError`. A tunnel may lead to the proxy itself and yet cannot loop, since the
   * `CONNECT` is passed on only to another proxy.
   */
  tunnelTo(site: Target, proxy: HttpProxy | undefined): Opening<Socket> {
    this.admit(site);
    const { socket, opened } = openTunnel(site, proxy);
    if (proxy) refuseLoop(socket, proxy.address, this.#addresses);
    this.#tunnels.set(socket, site);
    socket.on("close", () => this.#tunnels.delete(socket));
    const explain = (error: unknown): never => {
      throw error instanceof ProxyError
        ? error
        : new ProxyError("upstream-unreachable", noAnswer(site.host, proxy, error));
    };
    return { socket, opened: opened.catch(explain) };
  }

  /** A tunnel that is kept alive would carry a newly intercepted host's requests past every rule. */
  closeIntercepted(services: Services): void {
    for (const [socket, site] of this.#tunnels) if (services.at(site) && !this.#addresses.has(site)) socket.destroy();
  }
}
