// What a fault that edits a response's body has to do about the answers that stand for a body without holding it.
import { forgetOldBody } from "../../../net/http/content_coding.ts";
import { bodyKind } from "../../../net/http/media_type.ts";
import type { Reply } from "../../../net/http/message.ts";
import type { FaultContext } from "../fault.ts";
import type { TextKind } from "./text_body.ts";

/** Keeps a client's cached copy from standing in for the body, or from being completed with a part of another. */
export function askForWholeBody({ request: { method, headers } }: FaultContext): void {
  if (method !== "GET" && method !== "HEAD") return;
  // A player needs its ranges to seek, and what it plays is never edited.
  if (/^(audio|video)$/.test(headers.get("sec-fetch-dest") ?? "")) return;
  if (headers.has("if-range")) headers.delete("range");
  for (const name of ["if-none-match", "if-modified-since", "if-range"]) if (headers.has(name)) headers.delete(name);
}

/** Takes from an answer to HEAD, or a range, what would vouch for the body as it was before the edit. */
export function disownOldBody(ctx: FaultContext, reply: Reply, kinds: readonly TextKind[]): void {
  const { status, headers, body } = reply;
  const isHead = ctx.request.method === "HEAD" && body === null;
  if (!isHead && status !== 206 || !kinds.includes(bodyKind(headers) as TextKind)) return;
  const { length } = headers.raw;
  if (status === 206) headers.deleteAll(new Set(["etag", "last-modified"]));
  else forgetOldBody(headers);
  if (headers.raw.length < length) ctx.fire("removed the headers that describe the unedited body");
}
