import { restoreNumbers } from "../../../base/json/restore_numbers.ts";
import { Form } from "./form.ts";
import type { TextBody } from "./text_body.ts";

/** A body as a script sees it, and the way back. */
export interface BodyValue {
  value: unknown;
  /** The content for what the script made of it, or `undefined` if that is what came. */
  write(result: unknown): string | Uint8Array | undefined;
}

export function bodyValue({ kind, text, charset }: TextBody): BodyValue {
  const form = kind === "form" ? new Form(text, charset) : undefined;
  const value: unknown = kind === "json" ? JSON.parse(text) : form?.read() ?? text;
  const before = JSON.stringify(value);
  return {
    value,
    write(result): string | Uint8Array | undefined {
      if (result instanceof Uint8Array) return result;
      const after = JSON.stringify(result);
      if (after === undefined) throw new Error(`a ${typeof result} cannot be a body`);
      if (after === before) return undefined;
      // As in the Node original, text is sent as it is, which lets a script send JSON of its own making, or none.
      if (typeof result === "string") return kind === "json" && typeof value === "string" ? after : result;
      if (form && typeof result === "object" && result !== null) return form.write(result);
      return kind === "json" ? restoreNumbers(text, after) : after;
    },
  };
}
