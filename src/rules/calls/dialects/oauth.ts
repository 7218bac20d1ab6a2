// OAuth 2's token requests (RFC 6749). A repeat leaves a token unused at worst, so they count as reads.
import type { Answer, Asked, Dialect } from "./dialect.ts";
import { marked, withPause } from "./forms.ts";

const TOKEN_PATH = /\/(oauth2?|openid-connect|connect)\/(.*\/)?(access_?token|token|introspect)\/?$/;

function asksForToken({ request, content }: Asked, path: string): boolean {
  if (TOKEN_PATH.test(path) || request.url.includes("grant_type=") && request.query.has("grant_type")) return true;
  // An API that records grants of money may have a field of that name.
  return content.text.includes("grant_type") &&
    /^(client_credentials|refresh_token|authorization_code|password|urn:.+)$/.test(content.valuesOf("grant_type")[0]);
}

const error = (status: number, code: string, words: string): Answer => (
  { status, body: { error: code, error_description: marked(words) } }
);

export const oauth: Dialect = {
  effect: (asked, path) => asksForToken(asked, path) ? "read" : undefined,
  failures: (sample, path) =>
    !asksForToken(sample, path) ? undefined : {
      unavailable: error(503, "temporarily_unavailable", "Service unavailable"),
      throttle: withPause(error(429, "too_many_requests", "Too many requests")),
      asksForPause: ["seconds"],
      // Here a 401 means that the client's own secret is wrong, which does not pass.
      unauthorized: undefined,
      notFound: undefined,
    },
};
