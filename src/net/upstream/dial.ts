import net, { type Socket } from "node:net";
import tls from "node:tls";
import { mendTlsOnDeno } from "../../base/runtime/deno_tls.ts";
import { DIRECT } from "../http/direct.ts";
import { ProxyError } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import type { OwnAddresses } from "../http/own_addresses.ts";
import type { Target } from "../http/target.ts";
import { contextOf, type TlsFiles } from "../tls/client_context.ts";
import { type HttpProxy, openTunnel } from "./http_proxy.ts";
import { type Connect, type Opening, openSocket } from "./open_socket.ts";
import type { UpstreamRequest } from "./transport.ts";

/** Deno refuses to connect under any other name. */
const DNS_NAME = /^(?=.{1,253}$)(\w([\w-]{0,61}\w)?\.)*[a-z]([\w-]{0,61}\w)?$/i;

/** All that makes one connection unfit to stand in for another. */
export interface Destination {
  readonly key: string;
  readonly target: Target;
  readonly addresses: OwnAddresses;
  /** The proxy that opens a tunnel to it. */
  readonly via?: HttpProxy;
  readonly insecure?: boolean;
  readonly servername?: string;
  readonly files?: TlsFiles;
}

export function destinationOf(
  { target, proxy: via, insecure, files, headers, addresses }: UpstreamRequest,
): Destination {
  const route = via ? `${target.origin} ${via.address.host} ${via.headers}` : target.origin;
  if (!target.secure) return { key: route, target, addresses, via };
  // TLS names a host with no dot at its end (RFC 6066, 3).
  const servername = net.isIP(target.hostname)
    ? siteIn(new HeaderList(headers).get("host"))
    : target.hostname.replace(/\.$/, "");
  const key = `${route} ${insecure} ${servername ?? ""} ${files?.hash ?? ""}`;
  return { key, target, addresses, via, insecure, servername, files };
}

/** TLS has no way to name an address (RFC 6066, 3), so one is asked for the site that `Host` names, if it names any. */
function siteIn(host = ""): string | undefined {
  const name = host.replace(/\.?(:\d*)?$/, "").toLowerCase();
  return DNS_NAME.test(name) ? name : undefined;
}

/**
 * Gives a socket that can be written to at once, unless a tunnel has to be opened first. Throws a `ProxyError` if the
 * process can hold no more sockets.
 */
export function dial(
  destination: Destination,
  protocols: string[],
  connectInClear?: Connect,
): Socket | Opening<Socket> {
  const { target, via, addresses } = destination;
  const secure = (options: tls.ConnectionOptions): Socket => startTls(destination, protocols, options);
  if (!via) return refuseLoop(openSocket(target, target.secure ? secure : connectInClear), target, addresses);
  const { socket, opened } = openTunnel(target, via);
  refuseLoop(socket, via.address, addresses);
  if (!target.secure) return { socket, opened };
  return { socket, opened: opened.then(() => secure({ socket, host: target.hostname, ...DIRECT })) };
}

function startTls(destination: Destination, ALPNProtocols: string[], options: tls.ConnectionOptions): Socket {
  const { target: { hostname }, insecure, servername, files } = destination;
  return mendTlsOnDeno(tls.connect({
    ...options,
    servername,
    secureContext: contextOf(files),
    ALPNProtocols,
    rejectUnauthorized: !insecure,
    // The certificate may be the address's or the site's.
    checkServerIdentity: (name, cert) => tls.checkServerIdentity(hostname, cert) && tls.checkServerIdentity(name, cert),
  }));
}

/** No config can name the proxy outright. A client that does so is served as if it had come direct. */
export function refuseLoop(socket: Socket, peer: Target, addresses: OwnAddresses): Socket {
  if (!addresses.hasPort(peer.port) || addresses.has(peer)) return socket;
  const loop = new ProxyError("loop", `${peer.host} leads back to this proxy, so requests would go round for ever`);
  return socket.once("connect", () => addresses.isPeerOf(socket) && socket.destroy(loop));
}
