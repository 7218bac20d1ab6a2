import { Buffer } from "node:buffer";
import type { HeaderList } from "../../net/http/header_list.ts";
import { originForm } from "../../net/http/request_target.ts";
import type { Lanes } from "../lanes/lanes.ts";
import type { Link } from "../../net/listeners/link.ts";

export const VIA_PREFIX = "/_chaos/via/";

const HEADER = "x-chaos-lane";
const COOKIE = "chaos-lane";

/** Browsers send a cookie to every port of a host, so the dashboard names its own for the port that it means. */
const COOKIE_PAIR = /^chaos-lane(?:-(\d+))?=(.*)$/s;

interface Here {
  readonly ports: { readonly main?: number };
  readonly lanes: Pick<Lanes, "named">;
}

export interface LaneChoice {
  /** `undefined` for the default rules. */
  lane?: string;
  /** The request target with no lane prefix. */
  url: string;
  /** That prefix, if the client came in by it. */
  basePath: string;
}

/**
 * Finds a request's lane by base URL, header or cookie, in that order, and takes all three out of the request. A
 * service's traffic has no reserved path, and so no base URL.
 */
export function takeLane(target: string, headers: HeaderList, here?: Here, isForService = false): LaneChoice {
  const byHeader = headers.get(HEADER);
  if (byHeader !== undefined) headers.delete(HEADER);
  const byCookie = headers.get("cookie")?.includes(COOKIE) ? takeCookie(headers, here) : undefined;
  const url = originForm(target);
  if (isForService || !url.startsWith(VIA_PREFIX)) return { lane: byHeader ?? byCookie, url, basePath: "" };
  const [, lane, rest] = /^([^/?]*)\/?(.*)$/s.exec(url.slice(VIA_PREFIX.length))!;
  return { lane, url: `/${rest}`, basePath: VIA_PREFIX + lane };
}

/** The lane that is named as the user in `http://LANE:x@proxy`. */
export function proxyUserOf({ connect, headers }: Link): string | undefined {
  const encoded = /^Basic +(\S+)/i.exec(connect?.credentials ?? headers.get("proxy-authorization") ?? "")?.[1];
  return encoded && Buffer.from(encoded, "base64").toString().split(":")[0] || undefined;
}

function takeCookie(headers: HeaderList, here?: Here): string | undefined {
  const byPort = new Map<string | undefined, string>();
  headers.edit("cookie", (line) => {
    const kept = line.split(";").filter((pair) => {
      const found = COOKIE_PAIR.exec(pair.trim());
      if (found && !byPort.has(found[1])) byPort.set(found[1], found[2].replace(/^"(.*)"$/s, "$1"));
      return !found;
    });
    return kept.join(";").trim() || undefined;
  });
  const addressed = byPort.get(/:(\d+)$/.exec(headers.get("host") ?? "")?.[1] ?? "0");
  // The request came by a service's port or a dev server. Or the port is a container's, and the cookie another proxy's.
  const bound = byPort.get(String(here?.ports.main));
  // An emptied cookie is how a page leaves its lane.
  return addressed || (bound && here?.lanes.named(bound) ? bound : byPort.get(undefined)) || undefined;
}
