// How an API fails, in its own form. A sweep tries a fault only where the API could produce it.
import type { HeaderList } from "../../net/http/header_list.ts";
import type { Content } from "./content.ts";
import type { RequestHead } from "./dialects/dialect.ts";

/** Every injected error's text holds this, by which a sweep knows it again in an exception, a result or a later write. */
export const MARKER = "chaos-fault";

/** A call that met no fault. A body that was too large to keep has no content. */
export interface Sample {
  host: string;
  request: RequestHead;
  content: Content;
  answer: { status: number; headers: HeaderList; content: Content };
}

/** The options of the fault `fail`. */
export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** What an API never does is absent. */
export interface Failures {
  /** A passing error of the server's. */
  unavailable?: Answer;
  /** The same while it is down, when a gateway may answer in its place. */
  outage?: Answer;
  /** A refusal to serve so fast. `seconds` is the pause that it asks for, if it `asksForPause`. */
  throttle?(seconds: number): Answer;
  /** The forms that its `Retry-After` takes. */
  asksForPause: readonly ("seconds" | "date")[];
  /** A token that has expired. */
  unauthorized?: Answer;
  notFound?: Answer;
  /** A status of success, with an error in the body or a batch whose items failed. The upstream has done none of it. */
  badAnswer?: Answer;
}

const GATEWAY_PAGE = `<html><body>${MARKER}<h1>502 Bad Gateway</h1></body></html>\n`;

const errorAnswer = (status: number, words: string): Answer => (
  { status, body: { error: { message: `${words} (${MARKER})` } } }
);

const USUAL: Failures = {
  unavailable: errorAnswer(503, "Service unavailable"),
  outage: { status: 502, headers: { "content-type": "text/html" }, body: GATEWAY_PAGE },
  throttle: (seconds) => ({ ...errorAnswer(429, "Too many requests"), headers: { "retry-after": String(seconds) } }),
  asksForPause: ["seconds", "date"],
  unauthorized: errorAnswer(401, "The token has expired"),
  notFound: errorAnswer(404, "Not found"),
};

export function failuresOf(_sample: Sample): Failures {
  return USUAL;
}
