// https://docs.anthropic.com/en/api/errors
import type { Answer, Asked, Dialect } from "./dialect.ts";
import { ifFetched, marked, withPause } from "./forms.ts";

const INFERENCE = /\/v1\/(messages(\/count_tokens)?|complete)$/;

function isAnthropic({ host, request, content }: Asked, path: string): boolean {
  if (/^api\.anthropic\.com(:\d+)?$/.test(host) || request.headers.has("anthropic-version")) return true;
  // Any API that sends texts may have a `/v1/messages`.
  return INFERENCE.test(path) && ["model", "messages"].every((name) => content.valuesOf(name).length > 0);
}

const error = (status: number, type: string, words: string): Answer => (
  { status, body: { type: "error", error: { type, message: marked(words) } } }
);

export const anthropic: Dialect = {
  effect: (asked, path) => INFERENCE.test(path) && isAnthropic(asked, path) ? "read" : undefined,
  failures: (sample, path) =>
    !isAnthropic(sample, path) ? undefined : {
      unavailable: error(529, "overloaded_error", "Overloaded"),
      throttle: withPause(error(429, "rate_limit_error", "This request would exceed your rate limit")),
      asksForPause: ["seconds"],
      // A key that is refused stays so.
      unauthorized: undefined,
      notFound: ifFetched(sample, error(404, "not_found_error", "Not found")),
    },
};
