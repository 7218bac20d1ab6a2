import { keepShape } from "../../base/runtime/keep_shape.ts";
import { hash } from "../../base/hash.ts";
import type { Addressee } from "../../net/http/message.ts";
import type { BodyWatcher } from "./body_watcher.ts";
import { NO_CONTENT } from "./content.ts";
import { CallIdentity, type IdentityRules } from "./identity.ts";
import { isRead, nameOf, operationsOf } from "./operation.ts";
import type { RequestHead } from "./dialects/dialect.ts";
import type { Origin } from "../../base/origin.ts";

/** What a repeat does: nothing (a read), the same again (idempotent), or a second write unless it has the same key. */
export type Effect = "read" | "repeatable" | "write";

/** What a request is an attempt at. */
export interface Call {
  operation: string | null;
  effect: Effect;
  /** Equal for all the attempts of one call; `null` if its body could not be read well enough to tell. */
  callId: number | null;
  /** The hashes of its idempotency keys. */
  keys: readonly number[];
}

export interface CallRules extends IdentityRules {
  /** Whether the config says that this request only reads. */
  reads(request: RequestHead): boolean;
}

const NO_KEYS: readonly number[] = [];

/** Bodies of these kinds are compared as bytes, and hold no operation and no key. */
const ONLY_BYTES: readonly string[] = ["binary", "multipart", "ndjson", "sse"];

export function effectOfMethod(method: string): Effect {
  if (method === "GET" || method === "HEAD" || method === "OPTIONS") return "read";
  return method === "PUT" || method === "DELETE" ? "repeatable" : "write";
}

/** Whether a request's operation may be in its body. */
export function mayHoldOperation(body: BodyWatcher | null): boolean {
  return body !== null && !ONLY_BYTES.includes(body.kind);
}

/** `client` is the hash of the key by which a fault told this client from others; 0 if none did. */
export function describeCall(
  request: RequestHead & { addressee: Addressee; origin?: Origin },
  body: BodyWatcher | null,
  client: number,
  rules: CallRules,
): Call {
  const read = mayHoldOperation(body) ? body!.content : undefined;
  const content = typeof read === "string" ? undefined : read;
  const operations = operationsOf(request, content ?? NO_CONTENT);
  const byMethod = effectOfMethod(request.method);
  const reads = byMethod === "read" || operations.length > 0 && operations.every(isRead) || rules.reads(request);

  const operation = nameOf(operations);
  const { site, service } = request.addressee;
  // The operation may be in a header, such as SQS's, with nothing else to tell two calls apart.
  const seed = hash(site.host + (service ?? "") + (operation ?? ""), client);
  const { origin } = request;
  // No test retries another's call, or a fixture's.
  const identity = keepShape(
    new CallIdentity(origin ? hash(`${origin.isFixture} ${origin.during}`, seed) : seed, rules),
  );
  identity.addHead(request, !reads);
  // JSON or a form that could not be looked at may be a read, or hold a key.
  const isUnknown = body !== null && (body.hash === null ||
    typeof read === "string" && (body.kind === "json" || body.kind === "form") && identity.keys.length === 0);
  if (body && body.size > 0 && !isUnknown) identity.addBody(body, content, operations);
  return {
    operation,
    effect: reads ? "read" : byMethod,
    callId: isUnknown ? null : identity.id,
    keys: identity.keys.length > 0 ? identity.keys : NO_KEYS,
  };
}
