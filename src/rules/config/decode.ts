import { Buffer } from "node:buffer";
import { ConfigError, MAX_CONFIG_BYTES } from "./error.ts";

/** A config's bytes as text: UTF-8 or UTF-16, with or without a byte order mark, and with any line ends. */
export function decodeConfig(bytes: Uint8Array): string {
  if (bytes.length > MAX_CONFIG_BYTES) throw ConfigError.tooLarge();
  const encoding = encodingOf(bytes);
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r(?!\n)/g, "\n");
  } catch {
    // Reported below, with its place.
  }
  const lines = new TextDecoder(encoding).decode(bytes).split(/\ufffd|\0/, 1)[0].split("\n");
  const place = { line: lines.length, column: lines.at(-1)!.length + 1 };
  throw ConfigError.of(`the text is not valid ${encoding.toUpperCase()}; save the file as UTF-8`, place);
}

export function checkSize(text: string): void {
  if (Buffer.byteLength(text) > MAX_CONFIG_BYTES) throw ConfigError.tooLarge();
}

/** YAML 1.2, 5.2: with no mark, the first character is ASCII, so its zero byte gives UTF-16 away. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe || first !== 0 && second === 0) return "utf-16le";
  return first === 0xfe && second === 0xff || first === 0 && second ? "utf-16be" : "utf-8";
}
