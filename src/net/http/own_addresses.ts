import type { Socket } from "node:net";
import { isLoopback, isWildcard, plainAddress } from "./loopback.ts";
import type { Target } from "./target.ts";

/** Where a proxy listens, so that it can tell a request to itself. */
export class OwnAddresses {
  readonly #all: { host: string; port: number }[] = [];

  add(host: string, port: number): void {
    this.#all.push({ host: host === "localhost" ? "127.0.0.1" : host, port });
  }

  /** Whether only this machine can connect. */
  get isLoopback(): boolean {
    return this.#all.every(({ host }) => isLoopback(host));
  }

  hasPort(wanted: number): boolean {
    return this.#all.some(({ port }) => port === wanted);
  }

  /** Whether a socket that has connected has reached the proxy itself, by whatever name. */
  isPeerOf({ remoteAddress = "", remotePort = 0, localAddress }: Socket): boolean {
    const isAnyAddress = this.#all.some(({ host, port }) => port === remotePort && isWildcard(host));
    return isAnyAddress && remoteAddress === localAddress ||
      this.has({ hostname: plainAddress(remoteAddress), port: remotePort });
  }

  /** As far as can be told without looking a name up. */
  has({ hostname, port }: Pick<Target, "hostname" | "port">): boolean {
    const isHere = (host: string): boolean =>
      hostname === host || isWildcard(hostname) ||
      (isWildcard(host) ? isLoopback(hostname) : isLoopback(host) && isLoopback(hostname) && !/^127\./.test(hostname));
    return this.#all.some((address) => address.port === port && isHere(address.host));
  }
}
