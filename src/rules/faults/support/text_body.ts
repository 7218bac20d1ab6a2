import { Buffer } from "node:buffer";
import { buffer, type Message } from "../../../net/http/body.ts";
import { toBytes, toValidText } from "../../../net/http/charset.ts";
import { decoded, forgetOldBody } from "../../../net/http/content_coding.ts";
import { HeaderList } from "../../../net/http/header_list.ts";
import { bodyKind, charset } from "../../../net/http/media_type.ts";
import type { BodyKind } from "../../../base/shared/content_type.ts";
import { isJson } from "../../../base/shared/is_json.ts";

export type TextKind = "json" | "form" | "text";

export interface TextBody {
  kind: TextKind;
  text: string;
  charset: string;
}

/** The editors recurse, and deeper JSON could overflow the stack. */
const MAX_JSON_DEPTH = 1000;

const UNTOUCHED: Partial<Record<BodyKind, string>> = {
  binary: "the body is binary",
  multipart: "the body is multipart",
  sse: "the body is an event stream",
  ndjson: "the body is an NDJSON stream",
};

/**
 * Reads a body as text, or gives the reason why it has to pass untouched. Either way the message can still be sent as
 * it came. A body of a kind that is not `wanted` is not buffered.
 */
export async function readText(message: Message, wanted?: TextKind): Promise<TextBody | string> {
  const { headers } = message;
  const declared = bodyKind(headers);
  const unwanted = `the body is not ${wanted?.toUpperCase()}`;
  if (message.body === null) return "there is no body";
  if (UNTOUCHED[declared]) return UNTOUCHED[declared];
  if (wanted && declared !== wanted && declared !== "untyped") return unwanted;
  if (headers.has("content-range")) return "the body is only a range of the whole";

  const raw = await buffer(message);
  if (typeof raw === "string") return raw;
  if (raw.length === 0) return "there is no body";
  const body = decoded(headers, raw);
  if (typeof body === "string") return body;
  const bytes = await buffer({ headers: new HeaderList(), body });
  if (typeof bytes === "string") return `${bytes} when decompressed`;

  const text = toValidText(bytes, charset(headers));
  if (text === undefined) return `the body is not text in ${charset(headers)}`;
  if (declared === "untyped" && text.includes("\0")) return UNTOUCHED.binary!;
  const kind = declared !== "untyped" ? declared as TextKind : /^\s*[[{]/.test(text) && isJson(text) ? "json" : "text";
  if (wanted && kind !== wanted) return unwanted;
  if (kind === "json" && isTooDeep(text)) return `the JSON is nested more than ${MAX_JSON_DEPTH} levels deep`;
  return kind === "json" && !isJson(text) ? "the body is not valid JSON" : { kind, text, charset: charset(headers) };
}

/** Replaces a body, uncompressed, and makes the headers describe it. */
export function writeBody(message: Message, content: string | Uint8Array): void {
  const bytes = typeof content === "string" ? encode(content, message.headers) : content;
  message.body = bytes;
  forgetOldBody(message.headers);
  message.headers.set("content-length", String(bytes.length));
}

function isTooDeep(json: string): boolean {
  let [depth, inString] = [0, false];
  for (let i = 0; i < json.length && depth <= MAX_JSON_DEPTH; i++) {
    if (json[i] === "\\") i++;
    else if (json[i] === '"') inString = !inString;
    else if (inString) continue;
    else if (json[i] === "{" || json[i] === "[") depth++;
    else if (json[i] === "}" || json[i] === "]") depth--;
  }
  return depth > MAX_JSON_DEPTH;
}

/** Keeps the declared charset where it can hold the text, and otherwise declares UTF-8. */
function encode(text: string, headers: HeaderList): Uint8Array {
  const bytes = toBytes(text, charset(headers));
  if (bytes) return bytes;
  headers.edit("content-type", (type) => type.replace(/charset\s*=\s*[^;]+/i, "charset=utf-8"));
  return Buffer.from(text);
}
