// Who a request is for: the config's target, a service, or another host that is reached through the proxy.
import type { UpstreamOptions } from "../config/schema.ts";
import { ProxyError } from "../http/failures.ts";
import { isLoopback } from "../http/loopback.ts";
import type { Addressee } from "../http/message.ts";
import type { OwnAddresses } from "../http/own_addresses.ts";
import { authorityIn } from "../http/request_target.ts";
import { parseSite } from "../http/site.ts";
import type { Target } from "../http/target.ts";
import type { Lanes } from "../lanes/lanes.ts";
import type { Link } from "../listeners/link.ts";
import type { Service } from "../rules/services.ts";
import { show } from "../schema/issue.ts";
import type { Snapshot } from "../store/snapshot.ts";

/** An addressee, and how to reach it. */
export interface Delivery extends Addressee {
  readonly target: Target;
  readonly upstream: UpstreamOptions | undefined;
}

/** A host that a client asks for by its own name, and the service that intercepts it, if any does. */
export interface Asked {
  readonly site: Target;
  readonly service: Service | undefined;
}

interface Parts {
  readonly lanes: Pick<Lanes, "default">;
  readonly addresses: OwnAddresses;
}

/** Gives nothing for a request that is addressed to the proxy itself. Throws a `ProxyError` for a host that is no name. */
export function askedBy(link: Link, parts: Parts): Asked | undefined {
  const { connect, scheme, target } = link;
  if (connect) return askedFor(scheme, connect.authority, parts);
  if (!parts.lanes.default.services.intercepts) return undefined;
  const authority = authorityIn(target);
  return authority === undefined
    ? interceptedBy(link, parts)
    : askedFor(target.slice(0, target.indexOf(":")), authority, parts);
}

/** The proxy's own ports are never intercepted, whatever a wildcard covers. */
export function askedFor(scheme: string, authority: string, { lanes, addresses }: Parts): Asked {
  const site = parseSite(scheme, authority);
  if (!site) throw new ProxyError("bad-target", `${show(`${scheme}://${authority}`)} is not the address of a web host`);
  return { site, service: addresses.has(site) ? undefined : lanes.default.services.at(site) };
}

/** A client that was led to the proxy's port, and takes it for the host, names that host only in `Host`. */
export function interceptedBy({ scheme, headers }: Link, { lanes, addresses }: Parts): Asked | undefined {
  const { services } = lanes.default;
  const site = services.intercepts ? parseSite(scheme, headers.get("host") ?? "") : undefined;
  const service = site && !addresses.hasPort(site.port) ? services.at(site) : undefined;
  // A forwarded port is the proxy too, under another number.
  return service && (service.host!.port !== undefined || !isLoopback(site!.hostname))
    ? { site: site!, service }
    : undefined;
}

/** A lane with no target of its own follows the default's, and the options for reaching it. */
export function toTarget(snapshot: Snapshot, main: Snapshot): Delivery {
  const { target, config } = snapshot.target ? snapshot : main;
  if (!target) {
    const names = Object.keys(config.services!).join(", ");
    const ways = "call it on its own port, or use this port as the HTTP proxy for its host";
    throw new ProxyError(
      "no-service",
      `the config has no target, and this is for none of its services (${names}); ${ways}`,
    );
  }
  const upstream = snapshot.config.upstream ?? config.upstream;
  return { service: null, scope: "", site: target, isIntercepted: false, target, upstream };
}

export function toOwnPort(name: string, snapshot: Snapshot, main: Snapshot): Delivery {
  const service = main.services.withPort(name);
  if (!service) {
    throw new ProxyError("no-service", `this port is the service ${name}'s, which the config no longer has`);
  }
  const upstream = service.upstream ?? snapshot.config.upstream ?? main.config.upstream;
  return { service: name, scope: name, site: service.target!, isIntercepted: false, target: service.target!, upstream };
}

/** The request goes on as the client wrote it, and only a service's own options can stop a real host being verified. */
export function toIntercepted(site: Target, service: Service, snapshot: Snapshot, main: Snapshot): Delivery {
  const shared = snapshot.config.upstream ?? main.config.upstream;
  const upstream = service.upstream
    ? { preserveHost: true, ...service.upstream }
    : { ...shared, preserveHost: true, rewriteUrls: false, insecure: service.target && shared?.insecure };
  const target = service.target ?? site;
  return { service: service.name, scope: site.host, site, isIntercepted: true, target, upstream };
}

export function toOtherHost(site: Target): Delivery {
  return { service: null, scope: "", site, isIntercepted: false, target: site, upstream: { preserveHost: true } };
}
