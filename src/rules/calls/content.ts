import { parseFields } from "../../net/http/request_target.ts";
import { memberText } from "../../base/json/edit.ts";
import { pointerTokens, valueAt } from "../../base/json/pointer.ts";
import type { Part } from "./multipart.ts";

type Fields = ReadonlyMap<string, readonly string[]>;

/** A request's body, decoded. Nothing is parsed before it is asked for, and nothing twice. */
export class Content {
  readonly text: string;
  /** JSON goes by how it starts, since clients send it under any type. */
  readonly format: "json" | "form" | "multipart" | "text";
  readonly #parts?: readonly Part[];
  #json?: { value: unknown };
  #fields?: Fields;

  constructor(text: string, { isForm = false, parts }: { isForm?: boolean; parts?: readonly Part[] } = {}) {
    this.text = text;
    this.format = parts ? "multipart" : /^\s*[[{]/.test(text) ? "json" : isForm ? "form" : "text";
    this.#parts = parts;
  }

  /** `undefined` unless it is valid JSON. */
  get json(): unknown {
    return (this.#json ??= { value: this.format === "json" ? parsed(this.text) : undefined }).value;
  }

  /** Of a form, in either encoding. */
  get fields(): Fields {
    return this.#fields ??= parseFields(
      this.#parts?.map(({ name, value }) => [name, value]) ?? (this.format === "form" ? this.text : ""),
    );
  }

  /** What a top-level name or a JSON Pointer holds, as text. In a form, `/card/brand` is the field `card[brand]`. */
  valuesOf(key: string): readonly string[] {
    if (this.format !== "json") return this.fields.get(fieldName(key)) ?? [];
    const value = valueAt(this.json, key);
    if (value === undefined) return [];
    if (typeof value === "string") return [value];
    // A double cannot hold all the digits of a 64-bit id.
    const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return [isRounded || typeof value === "object" && value !== null ? memberText(this.text, key)! : String(value)];
  }
}

export function fieldName(key: string): string {
  return pointerTokens(key).map((step, i) => i === 0 ? step : `[${step}]`).join("");
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const NO_CONTENT: Content = new Content("");
