// Slack's Web API, which names a method in the path and says in `ok` whether it worked: https://api.slack.com/web
import { valueAt } from "../../../base/json/pointer.ts";
import type { Answer, Dialect } from "./dialect.ts";
import { MARKER, withPause } from "./forms.ts";
import { effectBy, effectOfName } from "./verbs.ts";

/** Such as `/api/chat.postMessage`, but not `/orders.json`. */
const METHOD = /\/[a-z][A-Za-z]*(\.[a-z][A-Za-z\d]*)*\.(?!(json|xml|php|aspx?|cgi|do|html?)$)([a-z][A-Za-z]*)$/;

const READS = /^(info|history|replies|members|test)$/;
const REPEATS = /^(update|delete|join|setTopic|setPurpose)$/;

const error = (status: number, code: string): Answer => (
  { status, body: { ok: false, error: code, response_metadata: { messages: [MARKER] } } }
);

export const slack: Dialect = {
  effect({ request }, path) {
    const verb = path.includes(".") && METHOD.exec(path.slice(-100))?.[3];
    if (!verb) return undefined;
    if (effectOfName(verb) === "read") return "read";
    return request.headers.get("authorization")?.startsWith("Bearer xox") ? effectBy(verb, READS, REPEATS) : undefined;
  },
  // Many an API answers `{ok: true}` and yet tells of failure by its status, so that alone is not enough.
  failures: ({ answer }, path) =>
    !METHOD.test(path.slice(-100)) || valueAt(answer.content.json, "ok") !== true ? undefined : {
      unavailable: error(503, "service_unavailable"),
      throttle: withPause(error(429, "ratelimited")),
      asksForPause: ["seconds"],
      unauthorized: undefined,
      notFound: undefined,
      // Clients put only the code into their own errors.
      badAnswer: error(200, `internal_error (${MARKER})`),
    },
};
