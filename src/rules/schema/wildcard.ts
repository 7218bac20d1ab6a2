import * as z from "zod";

export const wildcardText = z.string('expected text; "*" matches any value');

/** Matches without a regular expression, whose backtracking a long header could make very slow. */
export function wildcard(pattern: string): (value: string | undefined) => boolean {
  const [start, ...middle] = pattern.split("*");
  const end = middle.pop();
  return (value) => {
    if (value === undefined || end === undefined) return value === start;
    if (!value.startsWith(start)) return false;
    let at = start.length;
    for (const part of middle) {
      const found = value.indexOf(part, at);
      if (found === -1) return false;
      at = found + part.length;
    }
    return value.length - end.length >= at && value.endsWith(end);
  };
}
