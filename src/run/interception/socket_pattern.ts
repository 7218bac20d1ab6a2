// Regular expressions for a socket's `host:port`, which mean the same to JavaScript and to Python.
import { isLoopback } from "../../net/http/loopback.ts";
import type { HostPattern } from "../../rules/schema/host_pattern.ts";

export const NOT_LOOPBACK: string = String.raw`(?!((.+\.)?localhost\.?|127[.\d]+|::1?|0\.0\.0\.0):)`;

/** A socket does not say what will be spoken on it, so a host with no port means its web ports, and not its database's. */
export function socketPattern(hosts: readonly HostPattern[]): string {
  const choices = hosts.map(({ hostname, port }) => {
    const name = `${hostname.replaceAll(".", "\\.").replaceAll("*", ".*")}\\.?`;
    if (port !== undefined) return `${name}:${port}`;
    // The proxy takes a loopback name in `Host` for its own, unless a service has that very port.
    return `${hostname.includes("*") || isLoopback(hostname) ? NOT_LOOPBACK : ""}${name}:(80|443)`;
  });
  return `^(${choices.join("|")})$`;
}
