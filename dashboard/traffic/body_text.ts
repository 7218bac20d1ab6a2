// A body laid out for reading. Nothing is parsed into values, so a long number stays as it was written.
import { isJson } from "../../src/base/shared/is_json.ts";

/** Deeper levels are not indented further, or a body of brackets would grow by its square. */
const MAX_INDENT = 20;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

/** JSON is indented, even if only its start is there. Anything else, and so malformed JSON, stays as it is. */
export function formatted(text: string, truncated: boolean): string {
  if (!/^\s*[[{]/.test(text) || !(truncated ? !/[}\]]\r?\n[[{]/.test(text) : isJson(text.trim()))) return text;
  let depth = 0;
  const newLine = (): string => `\n${"  ".repeat(Math.max(0, Math.min(depth, MAX_INDENT)))}`;
  return text.replace(JSON_TOKEN, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") return depth--, newLine() + token;
    return /^[{[,]$/.test(token) ? token + newLine() : token === ":" ? ": " : token.trimStart();
  });
}

const ROW_BYTES = 8;

/** `bytes` has a character for each byte, as `atob` gives them. */
export function hexDump(bytes: string): string {
  return Array.from({ length: Math.ceil(bytes.length / ROW_BYTES) }, (_, i) => {
    const row = bytes.slice(i * ROW_BYTES, (i + 1) * ROW_BYTES);
    const hex = Array.from(row, (byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
    return `${hex.padEnd(3 * ROW_BYTES)} ${row.replace(/[^ -~]/g, ".")}`;
  }).join("\n");
}
