import { Buffer } from "node:buffer";
import type { CapturedBody, EntryBodies } from "../../base/api.ts";
import { chunks, Collector } from "../../net/http/body.ts";
import { toValidText } from "../../net/http/charset.ts";
import { decoded } from "../../net/http/content_coding.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { bodyKind, boundary, charset } from "../../net/http/media_type.ts";
import type { Flow } from "./flow.ts";
import type { TrafficRecord } from "./record.ts";
import { redactBody } from "../../base/redact/body.ts";
import { MAX_BODY_BYTES } from "../../base/max_body_bytes.ts";

/** The longest that a character can be, less one: how much of it a cut can leave. */
const TORN_BYTES = 3;
const UTF8_BOM = Buffer.from("\ufeff");
// deno-lint-ignore no-control-regex -- these are what tells binary data from text
const BINARY = /[\x00-\x08\x0e-\x1a\x1c-\x1f]/;

export type Captured = Pick<
  TrafficRecord,
  "requestFlow" | "responseFlow" | "requestHeaders" | "responseHeaders" | "bodyHash"
>;

/** A record's bodies as they may leave the process: decompressed, and with their credentials redacted. */
export async function bodiesOf(record: Captured, isStreaming = false): Promise<EntryBodies> {
  const [requestBody, responseBody] = await Promise.all([
    bodyOf(record.requestFlow, new HeaderList(record.requestHeaders), record.bodyHash !== null),
    bodyOf(record.responseFlow, new HeaderList(record.responseHeaders), !isStreaming),
  ]);
  return { requestBody, responseBody };
}

async function bodyOf(flow: Flow | undefined, headers: HeaderList, hasEnded: boolean): Promise<CapturedBody | null> {
  if (!flow || flow.bytes === 0 && hasEnded) return null;
  const kept = flow.read();
  let size = flow.bytes;
  if (!kept) return { text: "", size, truncated: true, note: "newer bodies have taken its place" };
  let [bytes, truncated] = [kept, !hasEnded || kept.length < size];
  let note = hasEnded ? undefined : "its end has not been read";
  if (headers.has("content-encoding")) {
    const plain = await decompressed(headers, kept);
    if (plain.isWhole && !truncated) size = plain.bytes.length;
    if (!truncated) note = plain.problem;
    // A body that only claims to be compressed is worth seeing. Any other could hold credentials that cannot be found.
    if (plain.bytes.length > 0 || textOf(kept, headers, truncated) === undefined) {
      bytes = plain.bytes;
      truncated ||= !plain.isWhole;
    }
    if (bytes.length === 0) note ??= plain.problem;
  }
  const redact = (text: string): string => redactBody(text, bodyKind(headers), boundary(headers));
  const text = textOf(bytes, headers, truncated);
  const content = text === undefined
    ? { base64: Buffer.from(redact(Buffer.from(bytes).toString("latin1")), "latin1").toString("base64") }
    : { text: redact(text) };
  return { ...content, size, truncated, ...note && { note } };
}

async function decompressed(
  headers: HeaderList,
  bytes: Uint8Array,
): Promise<{ bytes: Uint8Array; isWhole: boolean; problem?: string }> {
  const [body, read] = [decoded(headers, bytes), new Collector()];
  if (typeof body === "string") return { bytes: read.take(), isWhole: false, problem: body };
  try {
    for await (const chunk of chunks(body)) {
      read.add(chunk);
      if (read.size > MAX_BODY_BYTES) return { bytes: read.take().subarray(0, MAX_BODY_BYTES), isWhole: false };
    }
    return { bytes: read.take(), isWhole: true };
  } catch {
    return { bytes: read.take(), isWhole: false, problem: "it does not decompress" };
  }
}

function textOf(bytes: Uint8Array, headers: HeaderList, truncated: boolean): string | undefined {
  for (let torn = 0; torn <= (truncated ? Math.min(TORN_BYTES, bytes.length) : 0); torn++) {
    const text = toValidText(bytes.subarray(0, bytes.length - torn), charset(headers));
    if (text === undefined) continue;
    if (BINARY.test(text)) return undefined;
    // Decoding drops a byte order mark, which may be just what the upstream refused.
    return UTF8_BOM.equals(bytes.subarray(0, UTF8_BOM.length)) ? `\ufeff${text}` : text;
  }
}
