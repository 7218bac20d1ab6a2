import type { HeaderList } from "../../../net/http/header_list.ts";
import type { ProxiedRequest } from "../../../net/http/message.ts";
import { pointerTo } from "../../../base/json/pointer.ts";
import type { Content } from "../content.ts";

export type RequestHead = Pick<ProxiedRequest, "method" | "url" | "query" | "headers">;

/** What a repeat does: nothing (a read), the same again (idempotent), or a second write unless it has the same key. */
export type Effect = "read" | "repeatable" | "write";

export interface Operation {
  name: string;
  /** Where the dialect says so. Otherwise the name decides. */
  effect?: Effect;
  /** Pointers to what a client renews on each attempt. */
  renewed?: string[];
  /** Pointers to the objects that hold its arguments, among which may be an idempotency key. */
  arguments?: string[];
}

/** A request, as far as it can be looked at. */
export interface Asked {
  host: string;
  request: RequestHead;
  content: Content;
}

/** A call that met no fault. A body that was too large to keep has no content. */
export interface Sample extends Asked {
  answer: { status: number; headers: HeaderList; content: Content };
}

/** The options of the fault `fail`. */
export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** Places in the body, each with the place in the request whose value it takes. Ids differ from run to run. */
  echo?: Record<string, string>;
  /** As the option of `fail`. */
  rateLimitResetMs?: number;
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

/**
 * What is known of one API or protocol. Each member gives nothing for a request of another, or a malformed one. A request
 * may be of several, as GraphQL to GitHub is: then each question goes to the first in the list that has an answer.
 */
export interface Dialect {
  /** What it asks for, where its method and path do not say: several things for a batch. Every request comes here. */
  operations?(request: RequestHead, content: Content): Operation[] | undefined;
  /** Asked only of a request with no operation, whose method would make it a write. */
  effect?(asked: Asked, path: string): Effect | undefined;
  /** Whether a name holds an idempotency key here, though it may mean something else elsewhere. `name` is folded. */
  isKey?(name: string, asked: Asked): boolean;
  /** Its own forms. One that it leaves out is the usual one, and `undefined` says that the API has no such failure. */
  failures?(sample: Sample, path: string): Partial<Failures> | undefined;
}

/** Reads one JSON message, or each of a batch. If one of them is not an operation, none is. */
export function eachMessage(
  json: unknown,
  read: (message: Record<string, unknown>, pointer: string) => Operation | undefined,
): Operation[] | undefined {
  const operations: Operation[] = [];
  for (const [i, message] of (Array.isArray(json) ? json : [json]).entries()) {
    const pointer = Array.isArray(json) ? pointerTo("", i) : "";
    const operation = typeof message === "object" && message !== null ? read(message, pointer) : undefined;
    if (!operation) return undefined;
    operations.push(operation);
  }
  return operations.length > 0 ? operations : undefined;
}
