// Reads a statement or a function's signature from the source, with no parser.
import { lineOf, type Sources } from "../sources.ts";

export type Files = Pick<Sources, "linesOfFile">;

const DECLARED = /^((async )?def|func) /;
const JS_FUNCTION =
  /^[^/*]*\bfunction\b|^(export )?(const|let) \w+ = (async )?\(|^(\w+ )*(?!(if|for|while|switch|catch)\b)#?\w+(<.*>)?\((.*\).*\{)?$/;

/** How many lines a signature or a call is taken to have, at most. */
const MAX_LINES = 25;

/** Of the function around a site. */
export function signatureAt(site: string, sources: Files): string {
  const lines = sources.linesOfFile(site);
  const start = /\.(go|py):\d+$/.test(site) ? DECLARED : JS_FUNCTION;
  const at = lines.slice(0, lineOf(site)).findLastIndex((line, i) =>
    start.test(line) && /[:{]$|=>/.test(statementAt(lines, i))
  );
  return at === -1 ? "" : statementAt(lines, at);
}

/** A line, and those below it until its brackets are closed. */
export function statementAt(lines: readonly string[], index: number): string {
  let text = "";
  for (const line of lines.slice(index, index + MAX_LINES)) {
    text += ` ${line}`;
    if (text.split("(").length <= text.split(")").length) break;
  }
  return text;
}
