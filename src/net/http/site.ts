import { growingCache } from "../../base/cache.ts";
import { parseTarget, type Target } from "./target.ts";

/** Stricter than a URL, which would read a path, credentials or an escape into it. */
const ORIGIN = /^https?:\/\/(\[[\da-f:.]+\]|(?=[^:]{1,254}(:|$))[\w-]{1,63}(\.[\w-]{1,63})*\.?)(:(?!0+$)\d{0,5})?$/i;

const sites = growingCache<string, Target>(1000);

/** The place that a client asks for; nothing if it is no HTTP host. */
export function parseSite(scheme: string, authority: string): Target | undefined {
  const origin = `${scheme}://${authority}`;
  let site = sites.get(origin);
  if (!site && ORIGIN.test(origin) && URL.canParse(origin)) sites.set(origin, site = parseTarget(origin));
  return site;
}
