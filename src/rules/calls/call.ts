import { keepShape } from "../../base/runtime/keep_shape.ts";
import { hash } from "../../base/hash.ts";
import type { Addressee } from "../../net/http/message.ts";
import type { BodyWatcher } from "./body_watcher.ts";
import { NO_CONTENT } from "./content.ts";
import { CallIdentity, type IdentityRules } from "./identity.ts";
import { nameOf, operationsOf } from "./operation.ts";
import { effectOf } from "./effect.ts";
import type { Effect, RequestHead } from "./dialects/dialect.ts";
import type { Origin } from "../../base/origin.ts";

export type { Effect };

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
  /** The same, of an operation. */
  isRead(operation: string): boolean;
}

const NO_KEYS: readonly number[] = [];

/** Bodies of these kinds are compared as bytes, and hold no operation and no key. */
const ONLY_BYTES: readonly string[] = ["binary", "multipart", "ndjson", "sse"];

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
  const { site, service } = request.addressee;
  // Lines of JSON hold no operation, but tell what a bulk request does.
  const lines = body?.kind === "ndjson" ? body.content : undefined;
  const asked = { host: site.host, request, content: content ?? (typeof lines === "object" ? lines : NO_CONTENT) };
  const own = effectOf(asked, operations, rules.isRead);
  const effect = own === "read" || rules.reads(request) ? "read" : own;

  const operation = nameOf(operations);
  // The operation may be in a header, such as SQS's, with nothing else to tell two calls apart.
  const seed = hash(site.host + (service ?? "") + (operation ?? ""), client);
  const { origin } = request;
  // No test retries another's call, or a fixture's.
  const identity = keepShape(
    new CallIdentity(
      origin ? hash(`${origin.isFixture} ${origin.during}`, seed) : seed,
      asked,
      effect !== "read",
      rules,
    ),
  );
  identity.addHead();
  // JSON or a form that could not be looked at may be a read, or hold a key.
  const isUnknown = body !== null && (body.hash === null ||
    typeof read === "string" && (body.kind === "json" || body.kind === "form") && identity.keys.length === 0);
  if (body && body.size > 0 && !isUnknown) identity.addBody(body, content, operations);
  return {
    operation,
    effect,
    callId: isUnknown ? null : identity.id,
    keys: identity.keys.length > 0 ? identity.keys : NO_KEYS,
  };
}
