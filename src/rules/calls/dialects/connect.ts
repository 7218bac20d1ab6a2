// https://connectrpc.com/docs/protocol
import type { Answer, Asked, Dialect } from "./dialect.ts";
import { marked } from "./forms.ts";
import { effectOfName } from "./verbs.ts";

/** `/package.Service/Method`, after any prefix. */
const PROCEDURE = /\/[a-z][\w.]*\.[A-Z]\w*\/([A-Z]\w*)$/;

function methodOf({ request: { headers } }: Asked, path: string): string | undefined {
  if (headers.has("connect-protocol-version")) return path.slice(path.lastIndexOf("/") + 1);
  return path.includes(".") ? PROCEDURE.exec(path.slice(-200))?.[1] : undefined;
}

const error = (status: number, code: string, words: string): Answer => (
  { status, headers: { "content-type": "application/json" }, body: { code, message: marked(words) } }
);

export const connect: Dialect = {
  effect(asked, path) {
    const method = methodOf(asked, path);
    return method && effectOfName(method) === "read" ? "read" : undefined;
  },
  failures(sample, path) {
    const method = methodOf(sample, path);
    if (!method || sample.request.headers.get("content-type")?.startsWith("application/grpc")) return undefined;
    const unavailable = error(503, "unavailable", "Service unavailable");
    return {
      unavailable,
      outage: unavailable,
      throttle: () => error(429, "resource_exhausted", "Too many requests"),
      asksForPause: [],
      unauthorized: error(401, "unauthenticated", "The token has expired"),
      notFound: /^Get[A-Z]/.test(method) ? error(404, "not_found", "Not found") : undefined,
    };
  },
};
