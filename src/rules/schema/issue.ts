import { distance } from "fastest-levenshtein";
import { fold, Spelled } from "./spellings.ts";

export const MAX_DEPTH = 64;
export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;

export type Path = readonly (string | number)[];

/** Something wrong with a config, before its place in the text is looked up. */
export interface Problem {
  path: Path;
  message: string;
}

/** `routes["GET /users/:id"][1].fail` */
export function formatPath(path: Path): string {
  let text = "";
  for (const key of path) {
    if (typeof key === "number") text += `[${key}]`;
    else if (/^[A-Za-z_$][\w$]*$/.test(key)) text += text === "" ? key : `.${key}`;
    else text += `[${JSON.stringify(key)}]`;
  }
  return text;
}

/** A received value, short enough for one line of a message. */
export function show(value: unknown): string {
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
