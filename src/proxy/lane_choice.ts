import type { HeaderList } from "../http/header_list.ts";
import { originForm } from "../http/request_target.ts";

export const VIA_PREFIX = "/_chaos/via/";

const HEADER = "x-chaos-lane";
const COOKIE = "chaos-lane=";

export interface LaneChoice {
  /** `undefined` for the default rules. */
  lane?: string;
  /** The request target with no lane prefix. */
  url: string;
  /** That prefix, if the client came in by it. */
  basePath: string;
}

/** Finds a request's lane by base URL, header or cookie, in that order, and takes all three out of the request. */
export function takeLane(target: string, headers: HeaderList): LaneChoice {
  const byHeader = headers.get(HEADER);
  if (byHeader !== undefined) headers.delete(HEADER);
  const byCookie = headers.get("cookie")?.includes(COOKIE) ? takeCookie(headers) : undefined;
  const url = originForm(target);
  if (!url.startsWith(VIA_PREFIX)) return { lane: byHeader ?? byCookie, url, basePath: "" };
  const [, lane, rest] = /^([^/?]*)\/?(.*)$/s.exec(url.slice(VIA_PREFIX.length))!;
  return { lane, url: `/${rest}`, basePath: VIA_PREFIX + lane };
}

function takeCookie(headers: HeaderList): string | undefined {
  let lane: string | undefined;
  headers.edit("cookie", (line) => {
    const kept = line.split(";").filter((pair) => {
      const isOurs = pair.trimStart().startsWith(COOKIE);
      if (isOurs) lane ??= pair.trim().slice(COOKIE.length).replace(/^"(.*)"$/s, "$1");
      return !isOurs;
    });
    return kept.join(";").trim() || undefined;
  });
  // An emptied cookie is how a page leaves its lane.
  return lane || undefined;
}
