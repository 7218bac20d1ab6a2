import { Buffer } from "node:buffer";

/** The largest request or response head. Node's 16 KiB is less than some real cookies and tokens. */
export const MAX_HEAD_BYTES = 128 * 1024;

/** Writing this sends a pending head as Latin-1, where `flushHeaders` would turn its non-ASCII bytes into UTF-8. */
export const NO_BYTES: Uint8Array = new Uint8Array();

/** A head for a bare socket. The headers came through a parser or were validated, so they hold no line ends. */
export function headBytes(firstLine: string, headers: Iterable<[string, string]>): Uint8Array {
  const lines = [firstLine, ...[...headers].map(([name, value]) => `${name}: ${value}`), "", ""];
  return Buffer.from(lines.join("\r\n"), "latin1");
}

/** Node re-encodes a non-ASCII `Content-Disposition` that comes after the length, so such a line is moved first. */
export function writableHeaders(raw: readonly string[]): string[] {
  const goesFirst = (i: number): boolean =>
    raw[i].length === 19 && /^content-disposition$/i.test(raw[i]) && /[\x80-\xff]/.test(raw[i + 1]);
  for (let i = 2; i < raw.length; i += 2) {
    if (!goesFirst(i)) continue;
    return [true, false].flatMap((first) => raw.filter((_, j) => goesFirst(j - j % 2) === first));
  }
  return raw as string[];
}
