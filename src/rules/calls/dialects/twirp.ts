// https://twitchtv.github.io/twirp/docs/spec_v7.html
import type { Answer, Dialect } from "./dialect.ts";
import { marked } from "./forms.ts";
import { effectOfName } from "./verbs.ts";

const PROCEDURE = /\/twirp\/[\w.]+\/(\w+)$/;

const error = (status: number, code: string, words: string): Answer => (
  { status, headers: { "content-type": "application/json" }, body: { code, msg: marked(words) } }
);

export const twirp: Dialect = {
  effect(_, path) {
    const method = PROCEDURE.exec(path)?.[1];
    return method ? effectOfName(method) : undefined;
  },
  failures(_, path) {
    const method = PROCEDURE.exec(path)?.[1];
    return !method ? undefined : {
      unavailable: error(503, "unavailable", "Service unavailable"),
      throttle: () => error(429, "resource_exhausted", "Too many requests"),
      asksForPause: [],
      unauthorized: error(401, "unauthenticated", "The token has expired"),
      notFound: /^Get[A-Z]/.test(method) ? error(404, "not_found", "Not found") : undefined,
    };
  },
};
