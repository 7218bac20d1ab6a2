import type { Socket } from "node:net";
import { ProxyError } from "../../net/http/failures.ts";
import type { OwnAddresses } from "../../net/http/own_addresses.ts";
import type { Target } from "../../net/http/target.ts";
import type { Services } from "../../rules/rule_set/services.ts";
import { openSocket } from "../../net/upstream/open_socket.ts";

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
   * `CONNECT` is not passed on.
   */
  tunnelTo(site: Target): Socket {
    this.admit(site);
    const socket = openSocket(site);
    this.#tunnels.set(socket, site);
    return socket.on("close", () => this.#tunnels.delete(socket));
  }

  /** A tunnel that is kept alive would carry a newly intercepted host's requests past every rule. */
  closeIntercepted(services: Services): void {
    for (const [socket, site] of this.#tunnels) if (services.at(site) && !this.#addresses.has(site)) socket.destroy();
  }
}
