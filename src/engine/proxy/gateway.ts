import { ProxyError } from "../../net/http/failures.ts";
import { plainAddress } from "../../net/http/loopback.ts";
import { parseSite } from "../../net/http/site.ts";
import type { ContextFor, Gateway } from "../../net/listeners/inbound.ts";
import type { Certificates } from "../../net/tls/certificates.ts";
import { askedFor, deliveryToOther } from "./addressee.ts";
import type { ProxyParts } from "./exchange.ts";

const NOTHING_INTERCEPTED = "no host is intercepted; name one with --intercept HOST, or under services";

/** Answers for `CONNECT` on the proxy's own port. */
export function gatewayOf(parts: ProxyParts): Gateway {
  return (authority) => {
    if (!parts.lanes.default.services.intercepts && !parts.remote) {
      warnOfProxyRequest(parts);
      throw new ProxyError("bad-target", `this is not a forward proxy: ${NOTHING_INTERCEPTED}`);
    }
    const { site, service } = askedFor("https", authority, parts);
    const proxy = deliveryToOther(site, parts).upstream!.proxy;
    const isRead = service ?? (parts.addresses.isLoopback && parts.remote?.covers(site));
    return { hostname: site.hostname, tunnel: isRead ? undefined : parts.otherHosts.tunnelTo(site, proxy) };
  };
}

/** The same on any other port. */
export function noGateway(): never {
  throw new ProxyError("bad-target", "this is not a forward proxy: use the port that start-up prints first");
}

/** An intercepted host gets a leaf from the CA, and any other name is one of the proxy's own. */
export function contextsOf({ lanes, remote }: ProxyParts, certificates: Certificates): ContextFor {
  return (name = "", localAddress) => {
    const site = parseSite("https", name.includes(":") ? `[${name}]` : name);
    if (site && (lanes.default.services.hasHostname(site.hostname) || remote?.covers(site))) {
      return certificates.forHost(site.hostname);
    }
    return certificates.forProxy(site?.hostname ?? plainAddress(localAddress));
  };
}

export function warnOfProxyRequest({ notices }: ProxyParts): void {
  const what = "a client uses this port as an HTTP proxy, so its requests go to the target whatever host they name, " +
    "and its tunnels are refused";
  notices.add(`${what}, because ${NOTHING_INTERCEPTED}`);
}
