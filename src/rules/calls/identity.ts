// When two requests are the same call. Draws, counts and holds compare addresses; the verdict, all that a retry keeps.
import { hash, sha256 } from "../../base/hash.ts";
import type { Addressee } from "../../net/http/message.ts";
import { pathOf, queryOf } from "../../net/http/request_target.ts";
import { deleteMembers } from "../../base/json/edit.ts";
import { pointerTo, valueAt } from "../../base/json/pointer.ts";
import { isMap } from "../schema/respell.ts";
import type { BodyWatcher } from "./body_watcher.ts";
import type { Content } from "./content.ts";
import type { FieldNames } from "./field_names.ts";
import { isKeyName, isKeyValue, MAY_NAME_A_KEY } from "./idempotency.ts";
import type { Asked, Operation, RequestHead } from "./dialects/dialect.ts";
import { isSignature, MAY_BE_SIGNED, signer, unsigned } from "./signature.ts";
import { isFreshStamp, MAY_BE_STAMPED, withoutFreshStamps } from "./timestamps.ts";

type Addressed = Pick<RequestHead, "method" | "url"> & { addressee: Pick<Addressee, "scope"> };

/** Two users who make the same call are told apart by these headers. */
const NAMES_A_USER =
  /^(authorization|cookie)$|(^|-)((api|auth|access|client|subscription|private)-?(key|token)|(user|tenant|account)-?id)$/i;

const MAX_KEYS = 16;

/** Shared stores keep counts under this. */
export function addressOf({ method, addressee, url }: Addressed): string {
  return `${method} ${addressee.scope}${url}`;
}

/** Seeded draws derive from this, so it must give the same numbers in every release. */
export function hashAddress({ method, addressee, url }: Addressed, seed: number): number {
  return hash(addressee.scope + url, hash(method, seed));
}

export interface IdentityRules {
  readonly idempotencyKeys: FieldNames;
  readonly ignoreFields: FieldNames;
}

/** Adds up the parts of one request, leaving aside what a client renews on each attempt. */
export class CallIdentity {
  /** Equal for all the attempts of one call. */
  id: number;
  /** The hashes of the idempotency keys that were left aside. */
  readonly keys: number[] = [];
  readonly #asked: Asked;
  readonly #isWrite: boolean;
  readonly #rules: IdentityRules;

  constructor(seed: number, asked: Asked, isWrite: boolean, rules: IdentityRules) {
    this.id = seed;
    this.#asked = asked;
    this.#isWrite = isWrite;
    this.#rules = rules;
  }

  addHead(): void {
    const { method, url, headers } = this.#asked.request;
    this.#add(method);
    this.#add(pathOf(url));
    this.#add(url.includes("?") ? `?${this.#steadyFields(queryOf(url))}` : "");
    const { raw } = headers;
    // A sum, since a client may send its headers in any order.
    let user = 0;
    for (let i = 0; i < raw.length; i += 2) {
      const [name, value] = [raw[i], raw[i + 1]];
      if (this.#isWrite && this.#takesAside(name, () => [value])) continue;
      if (!NAMES_A_USER.test(name) || this.#rules.ignoreFields.has(name)) continue;
      user = (user + hash(/^authorization$/i.test(name) ? signer(value) : value)) % 2 ** 52;
    }
    if (user !== 0) this.#add(String(user));
  }

  /** `content` is absent for a body that is only bytes. */
  addBody(body: BodyWatcher, content: Content | undefined, operations: readonly Operation[]): void {
    const { multipart } = body;
    if (multipart) {
      const steady = multipart.fields.filter(({ name, value }) => !this.#isRenewed(name, value));
      return this.#add(sha256(steady.map(({ text }) => text).join() + multipart.rest));
    }
    if (content?.format === "json") {
      const steady = this.#steadyJson(content, operations);
      return this.#add(sha256(this.#isWrite ? withoutFreshStamps(steady) : steady));
    }
    this.#add(content?.format === "form" ? sha256(this.#steadyFields(content.text)) : body.hash!);
  }

  #add(text: string): void {
    this.id = hash(text, this.id);
  }

  #mayTakeFrom(text: string): boolean {
    return !this.#rules.idempotencyKeys.isEmpty || !this.#rules.ignoreFields.isEmpty || MAY_NAME_A_KEY.test(text);
  }

  /** Whether a field is no part of the call's identity. If it is a key, that is noted. */
  #takesAside(name: string, values: () => readonly string[]): boolean {
    if (!isKeyName(name, this.#asked) && !this.#rules.idempotencyKeys.has(name)) {
      return this.#rules.ignoreFields.has(name);
    }
    if (this.keys.length < MAX_KEYS) this.#noteKeys(values());
    return true;
  }

  /** A read's time is part of its question. */
  #isRenewed(name: string, value: string): boolean {
    return this.#takesAside(name, () => [value]) || this.#isWrite && isFreshStamp(name, value);
  }

  #noteKeys(values: readonly string[]): void {
    for (const value of values) if (isKeyValue(value)) this.keys.push(hash(value));
  }

  #steadyFields(text: string): string {
    const maySign = MAY_BE_SIGNED.test(text);
    if (!maySign && !this.#mayTakeFrom(text) && !(this.#isWrite && MAY_BE_STAMPED.test(text))) return text;
    // One for each pair that is not empty.
    const fields = [...new URLSearchParams(`&${text}`)];
    const isSigned = maySign && fields.some(([name]) => isSignature(name));
    return text.split("&").filter(Boolean).flatMap((pair, i) => {
      const [name, value] = fields[i];
      return this.#isRenewed(name, value) ? [] : (isSigned ? unsigned(name, pair) : pair) ?? [];
    }).join("&");
  }

  #steadyJson(content: Content, operations: readonly Operation[]): string {
    const aside = operations.flatMap(({ renewed = [] }) => renewed);
    if (this.#mayTakeFrom(content.text) && content.json !== undefined) {
      const { idempotencyKeys, ignoreFields } = this.#rules;
      for (const pointer of idempotencyKeys.pointers) this.#noteKeys(content.valuesOf(pointer));
      aside.push(...idempotencyKeys.pointers, ...ignoreFields.pointers);
      for (const parent of ["", ...operations.flatMap((operation) => operation.arguments ?? [])]) {
        const members = parent === "" ? content.json : valueAt(content.json, parent);
        for (const name of isMap(members) ? Object.keys(members) : []) {
          const pointer = (): string => pointerTo(parent, name);
          if (this.#takesAside(name, () => content.valuesOf(pointer()))) aside.push(pointer());
        }
      }
    }
    return aside.length === 0 ? content.text : deleteMembers(content.text, aside);
  }
}
