import { distance } from "fastest-levenshtein";
import { Spelled } from "./spellings.ts";
import { redactUrl } from "../../base/redact/redact.ts";
import { fold } from "../../base/shared/fold.ts";
import type { Path } from "../../base/shared/config_path.ts";

export const MAX_DEPTH = 64;
export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;

/** Something wrong with a config, before its place in the text is looked up. */
export interface Problem {
  path: Path;
  message: string;
}

/** A received value, short enough for one line of a message. */
export function show(value: unknown): string {
  if (typeof value === "string" && value.includes("://")) value = redactUrl(value);
  if (value instanceof Spelled) return value.source.slice(0, 60);
  if (value === undefined || value === null) return "nothing";
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "function" ? "a function" : String(value);
}

/** The known name that `name` is most likely a slip for. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const typed = fold(name.slice(0, 60));
  const scored = known.map((candidate) => {
    const folded = fold(candidate);
    const related = Math.min(typed.length, folded.length) >= 3 &&
      (folded.startsWith(typed) || typed.startsWith(folded));
    return { candidate, edits: distance(typed, folded), related };
  });
  return scored.filter(({ edits, related }) =>
    related || edits <= Math.max(2, typed.length / 3) && edits < typed.length
  )
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

export function unknownName(what: string, name: string, known: readonly string[]): string {
  const guess = nearest(name, known);
  const advice = /^\w+:\S/.test(name) ? " Put a space after the colon." : guess ? ` Did you mean "${guess}"?` : "";
  return `unknown ${what} ${show(name)}.${advice} Expected one of: ${known.join(", ")}`;
}
