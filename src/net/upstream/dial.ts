import net, { type Socket } from "node:net";
import process from "node:process";
import tls from "node:tls";
import { ProxyError } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import type { OwnAddresses } from "../http/own_addresses.ts";
import type { Target } from "../http/target.ts";
import { openSocket } from "./open_socket.ts";
import type { UpstreamRequest } from "./transport.ts";

/** Deno trusts a self-signed certificate from NODE_EXTRA_CA_CERTS only when it is named outright. */
const TRUSTED = "Deno" in globalThis && process.env.NODE_EXTRA_CA_CERTS
  ? tls.getCACertificates?.("default")
  : undefined;

/** Deno refuses to connect under any other name. */
const DNS_NAME = /^(?=.{1,253}$)(\w([\w-]{0,61}\w)?\.)*[a-z]([\w-]{0,61}\w)?$/i;

/** All that makes one connection unfit to stand in for another. */
export interface Destination {
  readonly key: string;
  readonly target: Target;
  readonly insecure: boolean;
  readonly servername: string | undefined;
  readonly addresses: OwnAddresses;
}

export function destinationOf({ target, insecure, headers, addresses }: UpstreamRequest): Destination {
  if (!target.secure) return { key: target.origin, target, insecure, servername: undefined, addresses };
  const servername = net.isIP(target.hostname) ? siteIn(new HeaderList(headers).get("host")) : target.hostname;
  return { key: `${target.origin} ${insecure} ${servername ?? ""}`, target, insecure, servername, addresses };
}

/** TLS has no way to name an address (RFC 6066, 3), so one is asked for the site that `Host` names, if it names any. */
function siteIn(host = ""): string | undefined {
  const name = host.replace(/\.?(:\d*)?$/, "").toLowerCase();
  return DNS_NAME.test(name) ? name : undefined;
}

/** Throws a `ProxyError` if the process can hold no more sockets. */
export function dial({ target, insecure, servername, addresses }: Destination, ALPNProtocols = ["http/1.1"]): Socket {
  const { hostname: host, port } = target;
  const secure = (options: net.TcpNetConnectOpts): Socket =>
    tls.connect({
      ...options,
      servername,
      ca: TRUSTED,
      ALPNProtocols,
      rejectUnauthorized: !insecure,
      // The certificate may be the address's or the site's.
      checkServerIdentity: (name, cert) => tls.checkServerIdentity(host, cert) && tls.checkServerIdentity(name, cert),
    });
  const socket = openSocket(target, target.secure ? secure : net.connect);
  // No config can name the proxy outright. A client that does so is served as if it had come direct.
  if (addresses.hasPort(port) && !addresses.has(target)) {
    const loop = new ProxyError("loop", `${target.host} leads back to this proxy, so requests would go round for ever`);
    socket.once("connect", () => addresses.isPeerOf(socket) && socket.destroy(loop));
  }
  return socket;
}
