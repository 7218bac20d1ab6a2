// https://docs.stripe.com/api/errors and https://docs.stripe.com/rate-limits
import type { Answer, Asked, Dialect } from "./dialect.ts";
import { ifFetched, marked } from "./forms.ts";
import { effectBy } from "./verbs.ts";

const READS = /^\/v1\/invoices\/create_preview$/;

/** A POST to an object sets its fields. That to a subscription is left out, since it can add items and bill for them. */
const REPEATS = /^\/v1\/(customers|products|prices|payment_intents|setup_intents|payment_methods|charges)\/[a-z]+_\w+$/;

function isStripe({ host, request: { headers } }: Asked): boolean {
  return /^(api|files)\.stripe\.com(:\d+)?$/.test(host) || headers.has("stripe-version") ||
    headers.has("x-stripe-client-user-agent");
}

const error = (status: number, type: string, words: string, code?: string): Answer => (
  { status, body: { error: { type, ...code && { code }, message: marked(words) } } }
);

export const stripe: Dialect = {
  effect(asked, path) {
    const effect = effectBy(path, READS, REPEATS);
    return effect && isStripe(asked) ? effect : undefined;
  },
  failures(sample) {
    if (!isStripe(sample)) return undefined;
    const unavailable = error(503, "api_error", "Service unavailable");
    return {
      unavailable,
      outage: unavailable,
      throttle: () => error(429, "invalid_request_error", "Request rate limit exceeded", "rate_limit"),
      asksForPause: [],
      // A key that is refused stays so.
      unauthorized: undefined,
      notFound: ifFetched(sample, error(404, "invalid_request_error", "No such object", "resource_missing")),
    };
  },
};
