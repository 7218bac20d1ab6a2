import { Buffer } from "node:buffer";
import { asBuffer } from "../../base/as_buffer.ts";
import packages from "../../base/packages.cts";

/** With U+FFFD for whatever is not valid in the charset. Throws if that is unknown. */
export function toText(bytes: Uint8Array, charset: string): string {
  return packages.iconv().decode(asBuffer(bytes), charset);
}

/** Gives nothing unless the charset is known, and the bytes are valid in it. */
export function toValidText(bytes: Uint8Array, charset: string): string | undefined {
  if (!packages.iconv().encodingExists(charset)) return undefined;
  const text = toText(bytes, charset);
  // The text may have a U+FFFD of its own.
  return !text.includes("\ufffd") || packages.iconv().encode(text, charset).equals(bytes) ? text : undefined;
}

/** Gives nothing unless the charset is known, and can hold the text. */
export function toBytes(text: string, charset: string): Buffer | undefined {
  if (/^utf-?8$/.test(charset)) return Buffer.from(text);
  if (!packages.iconv().encodingExists(charset)) return undefined;
  const bytes = packages.iconv().encode(text, charset);
  return toText(bytes, charset) === text ? bytes : undefined;
}
