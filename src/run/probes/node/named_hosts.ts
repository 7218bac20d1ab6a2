import process from "node:process";
import { isAllowed } from "./channel.ts";

const LOOPBACK = /^((.+\.)?localhost\.?|127[.\d]+|::1?|0\.0\.0\.0)$/i;

/** The proxy's address, and the hosts that the user named. A port of 0 stands for any. */
const [address, ...named] = (isAllowed("env") && process.env.CHAOS_INTERCEPTED || "").split(" ").map((word) => {
  const at = word.lastIndexOf(":");
  return { host: word.slice(0, at), port: Number(word.slice(at + 1)) };
});

export const proxy: { host: string; port: number } = address;

const patterns = named.map(({ host, port }) => {
  const source = host.replace(/\W/g, (sign) => sign === "*" ? ".*" : `\\${sign}`);
  return { names: new RegExp(`^${source}\\.?$`, "i"), port, takesLoopback: port > 0 || !host.includes("*") };
});

export const hasNamedHosts: boolean = named.length > 0;

/** Also with no host named, as in a sweep, which takes every remote host. */
export const hasProxyVariables: boolean = address.port > 0;

/** Without the brackets of an IPv6 address. */
export const hostIn = ({ hostname }: URL): string => hostname.replace(/[[\]]/g, "");

export const isLoopback = (host: string): boolean => LOOPBACK.test(host);

function portsOf(host: string): number[] {
  return patterns.filter(({ names, takesLoopback }) => names.test(host) && (takesLoopback || !isLoopback(host)))
    .map(({ port }) => port);
}

/** Whether a service covers this. With no port, whether on any. */
export function isNamedHost(host: string, port?: number): boolean {
  return portsOf(host).some((one) => !port || one === 0 || one === port);
}

/** Whether a socket is to be led to the proxy. A host that is named with no port may have a database too. */
export function isNamedSocket(host: string, port: number, isHttp: () => boolean): boolean {
  const ports = portsOf(host);
  // The proxy takes a loopback name in `Host` for its own, unless a service has that very port.
  return ports.includes(port) || ports.includes(0) && !isLoopback(host) && (port === 80 || port === 443 || isHttp());
}

/** Node 22 greets NODE_USE_ENV_PROXY with a warning, which is no part of the program's output. */
export function hideProxyWarning(): void {
  if (hasProxyVariables && process.version.startsWith("v22.")) {
    const { emit } = process;
    process.emit = function (this: unknown, ...args: [string, { code?: string }?]) {
      return args[0] === "warning" && args[1]?.code === "UNDICI-EHPA" ? false : Reflect.apply(emit, this, args);
    } as typeof emit;
  }
}
