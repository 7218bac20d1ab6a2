import { Buffer } from "node:buffer";
import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import type { Access } from "../src/http/access.ts";
import { isLoopback } from "../src/http/loopback.ts";
import { Refused } from "../src/http/refused.ts";
import { sha256 } from "../src/base/hash.ts";
import type { Env } from "./route.ts";

/** Health and the dashboard's own files, which hold no secret and change nothing. */
const OPEN = /^\/_chaos\/(health|assets\/.*)?$/;

export function guard({ token, loopback, needsToken }: Access): MiddlewareHandler<Env> {
  const wanted = token ? Buffer.from(sha256(token)) : undefined;
  return async (c, next) => {
    const { headers } = c.env.link;
    const given = /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
    c.set("isTrusted", wanted ? timingSafeEqual(Buffer.from(sha256(given)), wanted) : !needsToken);
    if (!wanted && !needsToken) refuseOtherSites(headers.get("origin"), headers.get("host"), loopback);
    if (!c.get("isTrusted") && !OPEN.test(c.req.path)) {
      if (!wanted) {
        throw new Refused(403, "control routes are off: set the environment variable CHAOS_TOKEN, and redeploy");
      }
      c.header("www-authenticate", "Bearer");
      throw new Refused(401, "this route needs the header Authorization: Bearer, with the proxy's token");
    }
    await next();
  };
}

/** A page of another site can send requests to this machine: openly, or under its own name by rebinding DNS. */
function refuseOtherSites(origin: string | undefined, host: string | undefined, loopback: boolean): void {
  if (origin !== undefined && origin.toLowerCase().replace(/^https?:\/\//, "//") !== `//${host?.toLowerCase()}`) {
    throw new Refused(403, "a page of another origin may not use control routes; set CHAOS_TOKEN and send it");
  }
  if (loopback && host !== undefined && !isLoopback(host.replace(/:\d*$/, ""))) {
    throw new Refused(
      403,
      "control routes answer only to a loopback Host, such as localhost, unless CHAOS_TOKEN is set",
    );
  }
}
