// Who a request is for: the config's target, a service, or another host that is reached through the proxy.
import { NO_TARGET_HOST } from "../../base/shared/in_place.ts";
import { ProxyError } from "../../net/http/failures.ts";
import { isLocal, isLoopback } from "../../net/http/loopback.ts";
import type { Addressee } from "../../net/http/message.ts";
import type { OwnAddresses } from "../../net/http/own_addresses.ts";
import { authorityIn } from "../../net/http/request_target.ts";
import { parseSite } from "../../net/http/site.ts";
import { parseTarget, type Target } from "../../net/http/target.ts";
import type { Lanes } from "../lanes/lanes.ts";
import type { Link } from "../../net/listeners/link.ts";
import type { Answers } from "../../rules/rule_set/answers.ts";
import type { Service } from "../../rules/rule_set/services.ts";
import type { Upstream } from "../../rules/rule_set/upstream.ts";
import { coversDomains } from "../../rules/schema/host_pattern.ts";
import { show } from "../../rules/schema/issue.ts";
import type { Snapshot } from "../snapshot.ts";
import type { RemoteHosts } from "../transports/remote_hosts.ts";
import type { HttpProxy } from "../../net/upstream/http_proxy.ts";
import { Line } from "../../net/upstream/line.ts";
import { MockAnswer } from "../../net/upstream/mock_answer.ts";

/** An addressee, and how to reach it. */
export interface Delivery extends Addressee {
  readonly target: Target;
  readonly upstream: Upstream | undefined;
  /** The client's own connection to that target, where it is to notice no proxy. */
  readonly line?: Line;
  /** What is asked before that target, in order. Of those that are for others, only a stub that names it answers. */
  readonly answers?: readonly (Answers & { isForOthers?: boolean })[];
  /** Whether what they do not answer goes nowhere. */
  readonly isDeadEnd?: boolean;
}

/** With neither, a request is for the target. With only a site, it is for another host. */
export interface Asked {
  readonly service?: Service;
  /** The host that the client asked for by its own name. */
  readonly site?: Target;
  /** Whether a probe or a sweep's variables have sent it here for that site, which is then intercepted even if no service names it. */
  readonly isRedirected?: boolean;
  readonly line?: Line;
}

interface Parts {
  readonly lanes: Pick<Lanes, "default">;
  readonly addresses: OwnAddresses;
  readonly ownProxyFor?: (site: Target) => HttpProxy | undefined;
  readonly remote?: RemoteHosts;
}

const TARGET: Asked = {};

const NO_TARGET = parseTarget(`http://${NO_TARGET_HOST}`);

/** `port` is the service whose own port it came to. Throws a `ProxyError` if it is for nothing that could be reached. */
export function askedBy(link: Link, parts: Parts, port: string | undefined): Asked {
  const { connect, scheme, target } = link;
  const { services } = parts.lanes.default;
  if (port !== undefined) {
    const service = services.withPort(port);
    if (service && !service.target?.origin.startsWith("tcp:")) return { service };
    const change = service ? "a reload has made a TCP service; connect again" : "the config no longer has";
    throw new ProxyError("no-service", `this port is the service ${port}'s, which ${change}`);
  }
  const redirect = link.inbound?.redirect;
  if (redirect instanceof MockAnswer) {
    return { site: redirect.site, service: services.at(redirect.site), isRedirected: true };
  }
  if (redirect) {
    const line = redirect instanceof Line ? redirect : undefined;
    const site = line?.server.site ?? parseSite(scheme, redirect.authority)!;
    // A client that uses this port as its proxy also brings the redirects that lead elsewhere.
    const named = line ? undefined : authorityIn(target);
    const asked = named === undefined ? undefined : askedFor("http", named, parts);
    if (asked && asked.site.host !== site.host) return asked;
    const isRedirected = !parts.remote?.covers(site) || parts.lanes.default.config.discover;
    return { site, service: services.at(site), isRedirected, line };
  }
  if (connect) return askedFor(scheme, connect.authority, parts);
  if (!services.intercepts && !parts.remote) return TARGET;
  const authority = authorityIn(target);
  return authority === undefined
    ? interceptedBy(link, parts) ?? TARGET
    : askedFor(target.slice(0, target.indexOf(":")), authority, parts);
}

/** The proxy's own ports are never intercepted, whatever a wildcard covers. */
export function askedFor(
  scheme: string,
  authority: string,
  { lanes, addresses, remote }: Parts,
): Asked & { site: Target } {
  const site = parseSite(scheme, authority);
  if (!site) throw new ProxyError("bad-target", `${show(`${scheme}://${authority}`)} is not the address of a web host`);
  if (addresses.has(site)) return { site };
  const { services, config } = lanes.default;
  // Beyond loopback, to take any host would make an open proxy.
  const isRedirected = config.discover && addresses.isLoopback && remote?.covers(site);
  return { site, service: services.at(site), isRedirected };
}

/** A client that was led to the proxy, and takes it for the host, names that host only in `Host`. */
export function interceptedBy({ scheme, headers }: Link, { lanes, addresses }: Parts): Asked | undefined {
  const { services } = lanes.default;
  const named = services.intercepts ? parseSite(scheme, headers.get("host") ?? "") : undefined;
  if (!named || addresses.has(named)) return undefined;
  // An alias changes only the address, so its client names the proxy's port, and not the host's.
  const isAlias = addresses.hasPort(named.port);
  const site = isAlias ? parseSite(scheme, named.host.replace(/:\d+$/, ""))! : named;
  const service = services.at(site);
  if (!service) return undefined;
  // It may as well be the proxy by another name, or by a forwarded port.
  const { hostname, port } = service.host!;
  return isAlias && coversDomains(hostname) || isLoopback(site.hostname) && port === undefined
    ? undefined
    : { site, service };
}

/** A lane's stubs and recording come first, and then those of the upstream that it follows. */
export function deliveryOf(asked: Asked, snapshot: Snapshot, main: Snapshot): Delivery {
  const { service, site } = asked;
  const delivery = wayOf(asked, snapshot, main);
  if (!snapshot.answers && !main.answers && !service?.answers) return delivery;
  const isForOthers = (service ?? site) !== undefined;
  const lanes = snapshot === main || snapshot.target && !isForOthers ? [snapshot] : [snapshot, main];
  return {
    ...delivery,
    answers: [...lanes.flatMap(({ answers }) => answers ? { ...answers, isForOthers } : []), service?.answers ?? {}],
    isDeadEnd: delivery.target === NO_TARGET || service?.answers && !service.target,
  };
}

/** A lane follows the default rules' target, and their options for reaching it, unless it has its own. */
function wayOf({ service, site, isRedirected, line }: Asked, snapshot: Snapshot, main: Snapshot): Delivery {
  const { target, config, upstream } = service || !snapshot.target ? main : snapshot;
  const shared = snapshot.upstream ?? upstream;
  if (service && site) return intercepted(service, site, shared, line);
  if (site && isRedirected) return discovered(site, shared, line);
  if (service) return direct(service.name, service.target ?? NO_TARGET, service.upstream ?? shared);
  if (target) return direct(null, target, shared);
  if (snapshot.answers ?? main.answers) return direct(null, NO_TARGET, shared);
  if (!config.services) throw new ProxyError("no-service", "the config has no target, so this port leads nowhere");
  const names = Object.keys(config.services).join(", ");
  const ways = "call it on its own port, or use this port as the HTTP proxy for its host";
  throw new ProxyError(
    "no-service",
    `the config has no target, and this is for none of its services (${names}); ${ways}`,
  );
}

/** For a host that is not intercepted. */
export function deliveryToOther(site: Target, { lanes: { default: { upstream } }, ownProxyFor }: Parts): Delivery {
  const proxy = proxyFor(site, upstream) ?? ownProxyFor?.(site);
  return { ...direct(null, site, { preserveHost: true, files: upstream?.roots, proxy }), isIntercepted: true };
}

/** For a host that the top-level `upstream` was not written for. To a proxy elsewhere, loopback is another machine. */
function proxyFor({ hostname }: Target, shared: Upstream | undefined): HttpProxy | undefined {
  return shared?.proxy && !isLoopback(hostname) ? shared.proxy : undefined;
}

function direct(service: string | null, target: Target, upstream: Upstream | undefined): Delivery {
  return { service, scope: service ?? "", site: target, isIntercepted: false, target, upstream };
}

/** The request goes on as the client wrote it, and a real host shares only the way out and the roots. */
function intercepted(
  { name, target, upstream: own }: Service,
  site: Target,
  shared: Upstream = {},
  line?: Line,
): Delivery {
  const { timeoutMs, insecure, http2, files, roots } = shared;
  const proxy = proxyFor(target ?? site, shared);
  const inherited = target ? { timeoutMs, proxy, files, insecure, http2 } : { timeoutMs, proxy, files: roots };
  const upstream = { preserveHost: true, ...own ?? inherited };
  return { service: name, scope: site.host, site, isIntercepted: true, target: target ?? site, upstream, line };
}

/** A local server's port is no part of its scope, since a test's server gets another in each run. */
function discovered(site: Target, shared: Upstream | undefined, line: Line | undefined): Delivery {
  const isHere = isLocal(site.hostname);
  const upstream = { preserveHost: true, ...!isHere && { files: shared?.roots, proxy: shared?.proxy } };
  return {
    service: null,
    scope: isHere ? "localhost" : site.host,
    site,
    isIntercepted: true,
    target: site,
    upstream,
    line,
  };
}
