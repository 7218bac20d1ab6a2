// Heads as text, to be written as Latin-1. Whatever could end a line early is refused, wherever it came from.
import { STATUS_CODES } from "node:http";
import { HEADER_NAME, HEADER_VALUE } from "../http/header_list.ts";

const TARGET = /^[\x21-\xff]+$/;

export function requestLine(method: string, target: string, version = "HTTP/1.1"): string {
  if (!HEADER_NAME.test(method) || !TARGET.test(target)) {
    throw new Error(`${JSON.stringify(`${method} ${target}`)} cannot be sent as a request line`);
  }
  return `${method} ${target} ${version}\r\n`;
}

/** A reason phrase carries no meaning, so one that cannot be sent is replaced by the standard one. */
export function statusLine(status: number, reason?: string): string {
  if (status === 200 && reason === "OK") return "HTTP/1.1 200 OK\r\n";
  if (!Number.isInteger(status) || status < 100 || status > 999) throw new Error(`${status} is not a status`);
  return `HTTP/1.1 ${status} ${
    reason !== undefined && HEADER_VALUE.test(reason) ? reason : STATUS_CODES[status] ?? ""
  }\r\n`;
}

/** Headers or trailers, without the empty line that ends them. */
export function fieldLines(fields: readonly string[]): string {
  let lines = "";
  for (let i = 0; i < fields.length; i += 2) {
    if (!HEADER_NAME.test(fields[i]) || !HEADER_VALUE.test(fields[i + 1])) {
      throw new Error(`the header ${JSON.stringify(fields[i])} cannot be sent: it must be one line of Latin-1 text`);
    }
    lines += fields[i] + ": " + fields[i + 1] + "\r\n";
  }
  return lines;
}
