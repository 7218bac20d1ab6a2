import type { Entry } from "../api.ts";

export type ServiceUrls = readonly { name: string; url: string | null }[];

/** How a client reaches, through the proxy, what an entry's request did. */
export interface Address {
  /** What stands before the path. */
  baseUrl: string;
  /** The HTTP proxy to use, with the lane as its user. */
  proxy?: string;
  laneHeader?: [name: string, value: string];
}

export function addressOf(entry: Entry, proxyUrl: string, services: ServiceUrls): Address {
  const { lane, scheme, host, service, intercepted } = entry;
  if (intercepted) {
    return { baseUrl: `${scheme}://${host}`, proxy: lane ? proxyUrl.replace("://", `://${lane}:x@`) : proxyUrl };
  }
  if (service === null) return { baseUrl: lane ? `${proxyUrl}/_chaos/via/${lane}` : proxyUrl };
  // A service that has since been removed has no port, but the request said which it had.
  const baseUrl = services.find(({ name }) => name === service)?.url ?? `${scheme}://${entry.requestHeaders.host}`;
  return { baseUrl, laneHeader: lane ? ["x-chaos-lane", lane] : undefined };
}
