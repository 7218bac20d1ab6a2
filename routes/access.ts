import { Buffer } from "node:buffer";
import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import type { Access } from "../src/net/http/access.ts";
import type { HeaderList } from "../src/net/http/header_list.ts";
import { isLoopback } from "../src/net/http/loopback.ts";
import { Refused } from "../src/net/http/refused.ts";
import { sha256 } from "../src/base/hash.ts";
import type { Link } from "../src/net/listeners/link.ts";
import type { Env } from "./route.ts";

/** Health and the dashboard's own files, which hold no secret and change nothing. */
const OPEN = /^\/_chaos\/(health|assets\/.*)?$/;

export function guard({ token, loopback, needsToken }: Access): MiddlewareHandler<Env> {
  const wanted = token ? Buffer.from(sha256(token)) : undefined;
  return async (c, next) => {
    const { link } = c.env;
    const given = /^Bearer +(.*)$/i.exec(authorizationOf(link) ?? "")?.[1] ?? "";
    c.set("isTrusted", wanted ? timingSafeEqual(Buffer.from(sha256(given)), wanted) : !needsToken);
    if (!wanted && !needsToken) refuseOtherSites(link.headers, loopback);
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

/** A page can set no header of a WebSocket's handshake but its subprotocols, so there the token is one, in hex. */
export function authorizationOf({ headers, websocket }: Link): string | undefined {
  const offered = websocket && /(?:^|[ ,])bearer\.([\da-f]+)/.exec(headers.get("sec-websocket-protocol") ?? "");
  return offered ? `Bearer ${Buffer.from(offered[1], "hex")}` : headers.get("authorization");
}

export function refuseOtherOrigin(headers: HeaderList, advice = ""): void {
  const origin = headers.get("origin")?.toLowerCase().replace(/^https?:\/\//, "//");
  if (origin !== undefined && origin !== `//${headers.get("host")?.toLowerCase()}`) {
    throw new Refused(403, `a page of another origin may not use control routes${advice}`);
  }
}

/** A page of another site can send requests to this machine: openly, or under its own name by rebinding DNS. */
function refuseOtherSites(headers: HeaderList, loopback: boolean): void {
  refuseOtherOrigin(headers, "; set CHAOS_TOKEN and send it");
  const host = headers.get("host");
  if (loopback && host !== undefined && !isLoopback(host.replace(/:\d*$/, ""))) {
    throw new Refused(
      403,
      "control routes answer only to a loopback Host, such as localhost, unless CHAOS_TOKEN is set",
    );
  }
}
