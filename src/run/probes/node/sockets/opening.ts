// What the arguments of a socket's `connect`, and its callers, say of it.
import net from "node:net";
import type { ConnectionOptions } from "node:tls";
import { isLoopback, isNamedHost } from "../named_hosts.ts";
import { callSitesOf } from "../sites/stack.ts";

export type ConnectOptions = net.TcpNetConnectOpts & ConnectionOptions & { chaosDirect?: boolean };

/** The functions that open a socket for HTTP, as `file function`. */
const HTTP1 = /^(node|ext):\S*http\S* (\S*createSocket|ClientRequest)$|@mswjs.interceptors.* passthrough$/;
const HTTP2 = /^(node|ext):\S*http2\S* connect$/;
const GRPC = /@grpc.grpc-js.*transport\.js /;
const UNDICI = /[\\/]undici[\\/]/;

export function readArguments(args: unknown[]): { options: ConnectOptions; onConnect?: () => void } {
  // net.connect hands its arguments over as one marked array.
  const given = Array.isArray(args[0]) ? args[0] : args;
  const options = typeof given[0] === "object"
    ? given[0]
    : { port: given[0], host: typeof given[1] === "string" ? given[1] : undefined };
  return { options, onConnect: typeof given.at(-1) === "function" ? given.at(-1) : undefined };
}

/** A client that looks names up by itself, as a DNS cache does, still names its server for TLS. */
export function hostOf({ host, servername }: ConnectOptions): string {
  const isLookedUp = host && net.isIP(host) && !isLoopback(host) && servername && isNamedHost(servername);
  return isLookedUp ? servername : host || "localhost";
}

export function openerOf(
  { ALPNProtocols }: ConnectOptions,
): Record<`is${"Http" | "Http2" | "Grpc" | "Undici"}`, boolean> {
  const callers = callSitesOf().map((site) => `${site.getFileName()} ${site.getFunctionName()}`);
  const isCalledBy = (pattern: RegExp) => callers.some((caller) => pattern.test(caller));
  const offers = (protocol: string) => String(ALPNProtocols).includes(protocol);
  const isGrpc = isCalledBy(GRPC);
  const isHttp2 = isGrpc || isCalledBy(HTTP2) || offers("h2");
  return { isHttp: isHttp2 || isCalledBy(HTTP1) || offers("http/1.1"), isHttp2, isGrpc, isUndici: isCalledBy(UNDICI) };
}
