// `NO_PROXY` has no standard, and each client reads it in its own way.
import { BlockList, isIP } from "node:net";
import { isLocal } from "../../net/http/loopback.ts";
import type { Target } from "../../net/http/target.ts";
import type { HostPattern } from "../../rules/schema/host_pattern.ts";
import { wildcard } from "../../rules/schema/wildcard.ts";
import type { Environment } from "../probes/language.ts";

export const NO_PROXY = ["no_proxy", "NO_PROXY", "no_grpc_proxy"];

/** A suite's calls to its own servers would otherwise get a 502 where they expect a refused connection. */
export const LOOPBACK = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

interface Entry {
  /** With no dot or wildcard before it. */
  name: string;
  port?: number;
  /** The length of an address range's prefix. */
  bits?: number;
}

export function entriesOf(lists: readonly (string | undefined)[]): string[] {
  return [...new Set(lists.join().toLowerCase().split(/[,|\s]+/))].filter(Boolean);
}

function parseEntry(text: string): Entry {
  const [, place, bits] = /^(?:\w+:\/\/)?(.*?)(?:\/(\d*))?$/.exec(text)!;
  const [, name = place, port] = /^\[(.*)\](?::(\d+))?$/.exec(place) ?? /^([^:]*):(\d+)$/.exec(place) ?? [];
  return {
    name: name.replace(/^\*?\.?|\.$/g, ""),
    port: Number(port) || undefined,
    bits: bits ? Number(bits) : undefined,
  };
}

function holdsAddress({ name, bits }: Entry, address: string): boolean {
  const [version, type] = isIP(name) === 4 ? [4, "ipv4"] as const : [6, "ipv6"] as const;
  const all = version === 4 ? 32 : 128;
  if (isIP(name) !== version || isIP(address) !== version || (bits ?? all) > all) return false;
  const range = new BlockList();
  range.addSubnet(name, bits ?? all, type);
  return range.check(address, type);
}

/** Whether a list has a site called directly, as most clients read it. */
export function exempts(entries: readonly string[]): (site: Pick<Target, "hostname" | "port">) => boolean {
  const parsed = entries.map(parseEntry);
  return ({ hostname, port }) => {
    const host = hostname.replace(/\.$/, "");
    return entries.includes("*") || parsed.some((entry) =>
      (entry.port ?? port) === port &&
      (isIP(entry.name)
        ? holdsAddress(entry, host)
        : `.${host}`.endsWith(`.${entry.name}`) || wildcard(entry.name)(host))
    );
  };
}

/** Whether any client might take an entry to cover one of these hosts. */
function mayCover(entry: Entry, { hostname, port = 443, fits }: HostPattern): boolean {
  const { name, bits } = entry;
  // Some compare only the ends of two names, and to some one loopback name stands for all.
  if (wildcard(`*${name}`)(hostname) || isLocal(hostname) && isLocal(name)) return true;
  if (!hostname.includes("*")) return holdsAddress(entry, hostname);
  if (hostname === "*") return false;
  const end = hostname.slice(hostname.lastIndexOf("*") + 1);
  return fits({ hostname: name, port }) || end !== "" && name.endsWith(end) ||
    bits !== undefined && /^[\d.*]+$/.test(hostname);
}

/** The entries that would let no intercepted host slip by. */
export function withoutIntercepted(entries: readonly string[], intercepted: readonly HostPattern[]): string[] {
  return entries.filter((text) => {
    const entry = parseEntry(text);
    return entry.name !== "" && !intercepted.some((host) => mayCover(entry, host));
  });
}

/** The user's own list of hosts that need no proxy, and loopback unless that list is set and empty. */
export function directHosts(env: Environment): string[] {
  const lists = NO_PROXY.flatMap((name) => env[name] ?? []);
  return lists.length > 0 && lists.join("") === "" ? [] : entriesOf([...lists, ...LOOPBACK]);
}
