// Puts zod's issues into words, and finds each problem's place in the config as it was written.
import type * as z from "zod";
import { tidyRouteKey } from "../../base/shared/route_key.ts";
import { nearest, type Problem, show } from "../schema/issue.ts";
import { formatPath, type Path } from "../../base/shared/config_path.ts";
import { isMap } from "../schema/respell.ts";
import { fold } from "../../base/shared/fold.ts";
import type { Issue } from "./error.ts";
import type { Parsed } from "./parsed.ts";

/** A problem whose message still lacks the value that was received. */
export type Unplaced = Problem & { echo?: boolean };

const NOUNS: Record<string, string> = {
  object: "a map",
  record: "a map",
  array: "a list",
  string: "text",
  boolean: "true or false",
};

/** Words for the checks that have none of their own. */
export function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") return `expected ${NOUNS[issue.expected] ?? `a ${issue.expected}`}`;
  if (issue.code !== "invalid_value") return undefined;
  const guess = nearest(String(issue.input), issue.values.map(String));
  return `expected one of ${issue.values.join(", ")}${guess ? `. Did you mean "${guess}"?` : ""}`;
}

export function problemsOf(issue: z.core.$ZodIssue, parent: Path): Unplaced[] {
  const path = [...parent, ...issue.path as Path];
  if (issue.code === "invalid_key") return [{ path, message: issue.issues[0].message }];
  // Of the forms that a value may take, the one whose type it has is the one that was meant.
  const meant = issue.code === "invalid_union" &&
    issue.errors.find((form) => form.every((inner) => inner.code !== "invalid_type" || inner.path.length > 0));
  return meant ? meant.flatMap((inner) => problemsOf(inner, path)) : [{ path, message: issue.message, echo: true }];
}

/** Finds a problem in the config as it was written, whose keys may be spelt otherwise and whose forms may be short. */
export function placed({ path, message, echo }: Unplaced, parsed: Parsed): Issue {
  const written: (string | number)[] = [];
  let value = parsed.value;
  for (const [depth, key] of path.entries()) {
    if (typeof key === "number" && !Array.isArray(value)) continue;
    if (!isMap(value) && !Array.isArray(value)) {
      // A bare fault name stands where a map would; any other bare value is the short form of the option.
      if (depth < path.length - 1) value = undefined;
      break;
    }
    const parent = value as Record<string | number, unknown>;
    const same = (name: string): boolean => fold(tidyRouteKey(name)) === fold(String(key));
    const name = Object.hasOwn(parent, key) ? key : Object.keys(parent).find(same);
    value = name === undefined ? undefined : parent[name];
    if (name === undefined) break;
    written.push(name);
  }
  const [expected, hint = ""] = message.split(/(?=\. Did you mean)/);
  const received = !echo || isMap(value) && !/^expected an? /.test(message) ? "" : `; received ${show(value)}`;
  return { path: formatPath(path), message: expected + received + hint, ...parsed.locate(written) };
}
