// OpenAI's API, and the model servers and gateways that look like it. Asking a model changes nothing, so it is a read.
import { valueAt } from "../../../base/json/pointer.ts";
import type { Answer, Asked, Dialect, Sample } from "./dialect.ts";
import { ifFetched, marked, withPause } from "./forms.ts";

const INFERENCE = new RegExp(
  "/(chat/completions|(v1|deployments/[^/]+)/(completions|embeddings|images/(generations|edits)|" +
    "audio/(speech|transcriptions|translations))|responses/input_tokens)$",
);

/** A survey has responses too, and a forum has moderations, so these count only with a model and something to give it. */
const MAY_BE_INFERENCE = /\/(completions?|embed(dings)?|moderations|responses|rerank|tokenize|chat|generate)$/;
const INPUTS = ["messages", "input", "prompt", "texts", "documents"];

function isOpenAi({ host, request: { headers } }: Asked): boolean {
  return /^api\.openai\.com(:\d+)?$/.test(host) || /^(Async)?(Azure)?OpenAI\//.test(headers.get("user-agent") ?? "");
}

function asksAModel(asked: Asked, path: string): boolean {
  if (INFERENCE.test(path)) return true;
  if (!MAY_BE_INFERENCE.test(path)) return false;
  const has = (name: string): boolean => !!valueAt(asked.content.json, name);
  // The answer is added to the conversation that the request names.
  return !has("conversation") && (isOpenAi(asked) || has("model") && INPUTS.some(has));
}

const error = (status: number, type: string, code: string | null, words: string): Answer => (
  { status, body: { error: { message: marked(words), type, param: null, code } } }
);

/** A gateway such as OpenRouter has sent its 200 by the time that the model behind it fails. */
function gatewayError({ content, answer }: Sample, path: string): Answer | undefined {
  const isWhole = valueAt(content.json, "stream") !== true && Array.isArray(valueAt(answer.content.json, "choices"));
  if (!path.endsWith("/chat/completions") || !isWhole) return undefined;
  return { status: 200, body: { error: { code: 502, message: marked("The provider returned an error") } } };
}

export const openai: Dialect = {
  effect: (asked, path) => asksAModel(asked, path) ? "read" : undefined,
  failures: (sample, path) =>
    !isOpenAi(sample) && !asksAModel(sample, path) ? undefined : {
      unavailable: error(503, "server_error", null, "The engine is currently overloaded, please try again later"),
      throttle: withPause(error(429, "requests", "rate_limit_exceeded", "Rate limit reached for requests")),
      asksForPause: ["seconds"],
      // A key that is refused stays so.
      unauthorized: undefined,
      notFound: ifFetched(sample, error(404, "invalid_request_error", null, "No such object")),
      badAnswer: gatewayError(sample, path),
    },
};
