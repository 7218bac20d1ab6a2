// What HTTP itself says of any request, and how an API fails of which nothing more is known.
import type { Answer, Dialect, Effect } from "./dialect.ts";
import { ifFetched, marked, MARKER, withPause } from "./forms.ts";

/** IANA's registry of methods says which are safe, and which idempotent. */
const SAFE = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "PROPFIND", "REPORT", "SEARCH"]);
const IDEMPOTENT = new Set(["PUT", "DELETE", "PROPPATCH", "MKCOL", "MKCALENDAR", "COPY", "MOVE", "UNLOCK", "ACL"]);

const GATEWAY_PAGE = `<html><body>${MARKER}<h1>502 Bad Gateway</h1></body></html>\n`;

export function effectOfMethod(method: string): Effect {
  return SAFE.has(method) ? "read" : IDEMPOTENT.has(method) ? "repeatable" : "write";
}

const error = (status: number, words: string): Answer => ({ status, body: { error: { message: marked(words) } } });

export const http: Dialect = {
  effect({ request: { headers } }): Effect | undefined {
    const meant = headers.get("x-http-method-override");
    if (meant) return effectOfMethod(meant.toUpperCase());
    // The first write makes the condition false. `If-Match: *` asks only that the thing exists, which it still does.
    const isConditional = (headers.get("if-match") ?? "*") !== "*" || headers.get("if-none-match") === "*";
    // RFC 7396 can only set and remove members.
    const onlySets = headers.get("content-type")?.startsWith("application/merge-patch+json");
    return isConditional || onlySets ? "repeatable" : undefined;
  },
  failures: (sample) => ({
    unavailable: error(503, "Service unavailable"),
    outage: { status: 502, headers: { "content-type": "text/html" }, body: GATEWAY_PAGE },
    throttle: withPause(error(429, "Too many requests")),
    asksForPause: ["seconds", "date"],
    unauthorized: error(401, "The token has expired"),
    notFound: ifFetched(sample, error(404, "Not found")),
  }),
};
