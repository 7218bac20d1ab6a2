// Google's APIs over HTTP: custom methods (AIP-136), request ids (AIP-155) and errors (AIP-193).
import type { Answer, Asked, Dialect } from "./dialect.ts";
import { ifFetched, marked } from "./forms.ts";
import { effectBy, effectOfName } from "./verbs.ts";

const CUSTOM_METHOD = /:([a-z][A-Za-z]*)$/;

const RESOURCE =
  /\/v\d\w*\/(projects\/[^/]+\/(locations|zones|regions|global|databases)\/|models\/[^/]+:[a-z])|\/storage\/v1\/b\b/;

const READS = new RegExp(
  "^(run(Aggregation)?Query|partition(Query|Read)|run\\w*Report|testIamPermissions|(stream)?[gG]enerateContent|" +
    "embedContent|batchEmbedContents|computeTokens|predict|(stream)?[rR]awPredict|annotate|analyze[A-Z]\\w+|recognize|" +
    "synthesize|translateText|detectLanguage|compute(Routes|RouteMatrix)|encrypt|decrypt|sign(Blob|Jwt)|" +
    "generate(Access|Id)Token|signInWith\\w+)$",
);

const REPEATS =
  /^(pull|acknowledge|modifyAckDeadline|setIamPolicy|beginTransaction|rollback|cancel|enable|disable|batchDelete)$/;

function isGoogle({ host, request: { url, headers } }: Asked): boolean {
  return /\.googleapis\.com(:\d+)?$/.test(host) || headers.has("x-goog-api-client") || headers.has("x-goog-api-key") ||
    RESOURCE.test(url);
}

/** The older APIs, such as Storage and Drive, give a reason in `errors`, and their clients decide by that. */
function error(code: number, status: string, reason: string, words: string): Answer {
  const message = marked(words);
  return { status: code, body: { error: { code, message, status, errors: [{ message, domain: "global", reason }] } } };
}

export const google: Dialect = {
  effect({ request }, path) {
    const verb = path.includes(":") && CUSTOM_METHOD.exec(path)?.[1];
    const effect = verb ? effectBy(verb, READS, REPEATS) ?? effectOfName(verb) : "write";
    if (effect !== "write") return effect;
    // Cloud Storage's conditions.
    return /[?&]if(Generation|Metageneration)Match=/.test(request.url) ? "repeatable" : undefined;
  },
  isKey: (name, asked) => name === "requestid" && isGoogle(asked),
  failures: (sample) =>
    !isGoogle(sample) ? undefined : {
      unavailable: error(503, "UNAVAILABLE", "backendError", "The service is currently unavailable"),
      throttle: () => error(429, "RESOURCE_EXHAUSTED", "rateLimitExceeded", "Quota exceeded"),
      asksForPause: [],
      // An API key does not expire, as an access token does.
      unauthorized: sample.request.headers.has("authorization")
        ? error(401, "UNAUTHENTICATED", "authError", "Request had invalid authentication credentials")
        : undefined,
      notFound: ifFetched(sample, error(404, "NOT_FOUND", "notFound", "Requested entity was not found")),
      badAnswer: undefined,
    },
};
