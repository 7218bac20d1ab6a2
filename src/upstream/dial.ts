import net, { type Socket } from "node:net";
import process from "node:process";
import tls from "node:tls";
import { countDescriptor, hasDescriptorFor, outOfDescriptors } from "../base/descriptors.ts";
import { ProxyError } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import type { Target } from "../http/target.ts";
import type { UpstreamRequest } from "./transport.ts";

/** Deno trusts a self-signed certificate from NODE_EXTRA_CA_CERTS only when it is named outright. */
const TRUSTED = "Deno" in globalThis && process.env.NODE_EXTRA_CA_CERTS
  ? tls.getCACertificates?.("default")
  : undefined;

/** All that makes one connection unfit to stand in for another. */
export interface Destination {
  readonly key: string;
  readonly target: Target;
  readonly insecure: boolean;
  readonly servername: string | undefined;
}

export function destinationOf({ target, insecure, headers }: UpstreamRequest): Destination {
  if (!target.secure) return { key: target.origin, target, insecure, servername: undefined };
  // TLS has no way to name an address (RFC 6066, 3), so there the site is the one that Host names.
  const site = net.isIP(target.hostname)
    ? new HeaderList(headers).get("host")?.replace(/\.?(:\d*)?$/, "")
    : target.hostname;
  const servername = site && /^[\w.-]{1,253}$/.test(site) && !net.isIP(site) ? site.toLowerCase() : undefined;
  return { key: `${target.origin} ${insecure} ${servername ?? ""}`, target, insecure, servername };
}

/** Throws a `ProxyError` if the process can hold no more sockets. */
export function dial({ target, insecure, servername }: Destination): Socket {
  if (!hasDescriptorFor("upstream")) throw new ProxyError("overloaded", outOfDescriptors());
  const { hostname: host, port } = target;
  const options = { host, port, autoSelectFamily: true, allowHalfOpen: true };
  const socket = target.secure
    ? tls.connect({
      ...options,
      servername,
      ca: TRUSTED,
      ALPNProtocols: ["http/1.1"],
      rejectUnauthorized: !insecure,
      // The certificate may be the address's or the site's.
      checkServerIdentity: (name, cert) => tls.checkServerIdentity(host, cert) && tls.checkServerIdentity(name, cert),
    })
    : net.connect(options);
  countDescriptor(socket);
  return socket.setNoDelay(true);
}
