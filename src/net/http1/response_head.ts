import { asksToClose } from "../http/hop_by_hop.ts";
import type { Reply } from "../http/message.ts";
import { fieldLines, statusLine } from "./head.ts";
import { declaredFraming, type Framing } from "./writer.ts";

/** What a response's head depends on in its request. */
export interface Asked {
  readonly method: string;
  readonly isOld: boolean;
  readonly keepAlive: boolean;
}

export interface ResponseHead {
  readonly text: string;
  readonly framing: Framing;
  readonly hasBody: boolean;
  readonly keepAlive: boolean;
}

/** A reply's head as it came, with what this hop adds: its own framing, `Connection`, and a `Date` if there is none. */
export function responseHead({ status, statusText, headers }: Reply, asked: Asked): ResponseHead {
  let text = statusLine(status, statusText) + fieldLines(headers.raw);
  if (!headers.has("date")) text += `Date: ${new Date().toUTCString()}\r\n`;
  const hasBody = responseHasBody(asked.method, status);
  const declared = hasBody ? declaredFraming(headers) : 0;
  const framing = declared ?? (asked.isOld ? "close" : "chunked");
  const connection = headers.get("connection");
  const keepAlive = asked.keepAlive && framing !== "close" && !(connection && asksToClose(headers));
  if (connection === undefined) text += keepAlive ? "Connection: keep-alive\r\n" : "Connection: close\r\n";
  if (framing === "chunked" && declared === undefined) text += "Transfer-Encoding: chunked\r\n";
  return { text: text + "\r\n", framing, hasBody, keepAlive };
}

/** RFC 9112, 6.3. */
export function responseHasBody(method: string, status: number): boolean {
  return method !== "HEAD" && status >= 200 && status !== 204 && status !== 304;
}
