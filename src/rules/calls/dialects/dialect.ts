import type { ProxiedRequest } from "../../../net/http/message.ts";
import { pointerTo } from "../../../base/json/pointer.ts";
import type { Content } from "../content.ts";

export type RequestHead = Pick<ProxiedRequest, "method" | "url" | "query" | "headers">;

export interface Operation {
  name: string;
  /** Where the dialect says so. Otherwise the name decides. */
  reads?: boolean;
  /** Pointers to what a client renews on each attempt. */
  renewed?: string[];
  /** Pointers to the objects that hold its arguments, among which may be an idempotency key. */
  arguments?: string[];
}

/** Gives a request's operations: several for a batch, and nothing for a request of another dialect or a malformed one. */
export type Dialect = (request: RequestHead, content: Content) => Operation[] | undefined;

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
