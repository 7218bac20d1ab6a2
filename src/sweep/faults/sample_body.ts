import type { TrafficRecord } from "../../engine/journal/record.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { bodyKind } from "../../net/http/media_type.ts";
import { statusAllowsBody } from "../../net/http/message.ts";

/** How an answer's body comes: as events, with a declared length, or with neither. Nothing if it has none. */
export function framingOf(
  { method, status, responseHeaders, responseBytes }: TrafficRecord,
): "sse" | "ndjson" | "length" | "open" | undefined {
  if (method === "HEAD" || !statusAllowsBody(status ?? 0) || responseBytes === 0) return undefined;
  const headers = new HeaderList(responseHeaders);
  const kind = bodyKind(headers);
  return kind === "sse" || kind === "ndjson" ? kind : headers.has("content-length") ? "length" : "open";
}

const SAYS_END =
  /\[DONE\]|"(done|finished|final|last|is_?last|is_?final|completed?)": ?true|finish_?reason": ?"|(event: ?|"(type|event|status)": ?")[\w.-]*(done|end|stop|complete|completed|finish|finished|close)\b/i;

/** The events of an answer that is a stream of them, and was kept whole. */
export function eventsOf(sample: TrafficRecord): string[] {
  const framing = framingOf(sample);
  const text = framing === "sse" || framing === "ndjson" ? sample.texts?.response ?? "" : "";
  const blocks = text.split(framing === "sse" ? /\r?\n\r?\n/ : /\r?\n/);
  return blocks.filter((block) => framing === "sse" ? /^data\b/m.test(block) : block.trim() !== "");
}

/** Whether a stream says that it is over. Only then can a client tell a part of it from the whole. */
export function hasLastEvent(sample: TrafficRecord): boolean {
  return eventsOf(sample).slice(-2).some((event) => SAYS_END.test(event));
}
