import type { HeaderList } from "../http/header_list.ts";
import type { Reply } from "../http/message.ts";
import { pathOf } from "../http/request_target.ts";
import type { Target } from "../http/target.ts";

/** How the client addresses the proxy. */
export interface Front {
  readonly origin: string;
  /** The lane's prefix, where the client came in by a lane's base URL. */
  readonly basePath: string;
}

/** Makes a request look as if the page that sent it had come from the target. */
export function rewriteRequestUrls(headers: HeaderList, front: Front, target: Target): void {
  headers.edit("origin", (origin) => origin === front.origin ? target.origin : origin);
  headers.edit("referer", (url) => moved(url, front, target) ?? moved(url, { ...front, basePath: "" }, target) ?? url);
}

/** Keeps a browser on the proxy, with its cookies. */
export function rewriteReplyUrls(headers: HeaderList, front: Front, target: Target): void {
  headers.edit("location", (url) => moved(url, target, front) ?? url);
  headers.edit(
    "refresh",
    (value) =>
      value.replace(
        /^([\d.\s]*[;,]\s*(?:url\s*=\s*)?["']?)([^"']*)/i,
        (_, lead, url) => lead + (moved(url, target, front) ?? url),
      ),
  );
  if (front.origin.startsWith("http:")) headers.edit("set-cookie", withoutSecure);
  headers.edit(
    "set-cookie",
    (cookie) =>
      cookie.replace(/;\s*domain\s*=[^;]*/gi, "").replace(/(;\s*path\s*=\s*)(\/[^;]*)/i, (whole, name, path) => {
        const inside = pathMoved(path, target.basePath, front.basePath);
        return inside === undefined || path === "/" ? whole : name + inside;
      }),
  );
}

/**
 * The base path with no slash, if that is where an answer to the same with one redirects. The proxy's `/` stands for
 * both, so the client would come back for ever.
 */
export function slashlessRedirect(url: string, { status, headers }: Reply, target: Target): string | undefined {
  const location = headers.get("location");
  if (target.basePath === "" || pathOf(url) !== `${target.basePath}/` || status < 301 || status > 308) return;
  if (location === undefined || !URL.canParse(location, target.origin + url)) return;
  const [from, to] = [new URL(target.origin + url), new URL(location, target.origin + url)];
  const isSame = to.origin === from.origin && to.pathname === target.basePath && to.search === from.search;
  return isSame ? to.pathname + to.search : undefined;
}

/** `SameSite=None` and `Partitioned` need `Secure`, and so go with it. So does a name's prefix, which has to stay. */
function withoutSecure(cookie: string): string {
  if (/^__(secure|host)-/i.test(cookie)) return cookie;
  const [pair, ...attributes] = cookie.split(";");
  const kept = attributes.filter((attribute) => !/^(secure|partitioned)$/i.test(attribute.trim()));
  if (kept.length === attributes.length) return cookie;
  return [pair, ...kept.map((attribute) => attribute.replace(/^(\s*samesite\s*=\s*)none/i, "$1Lax"))].join(";");
}

/** The same resource under another base, or `undefined` for a URL that is not under `from`. */
function moved(url: string, from: Front, to: Front): string | undefined {
  if (/^\/(?!\/)/.test(url)) return pathMoved(url, from.basePath, to.basePath);
  const [, authority, rest] = /^((?:https?:)?\/\/[^/?#]+)(.*)$/i.exec(url) ?? [];
  if (!authority || !URL.canParse(authority, from.origin) || new URL(authority, from.origin).origin !== from.origin) {
    return;
  }
  const path = pathMoved(rest, from.basePath, to.basePath);
  return path === undefined ? undefined : to.origin + path;
}

function pathMoved(path: string, from: string, to: string): string | undefined {
  const rest = path.slice(from.length);
  if (!path.startsWith(from) || !/^([/?#]|$)/.test(rest)) return undefined;
  return to === "" && rest[0] !== "/" ? `/${rest}` : to + rest;
}
