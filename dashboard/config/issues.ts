import type { Issue } from "../state/api.ts";
import { type RulePlace, sameRoute } from "./outline.ts";

/** A problem, with its path from some point of the config downwards. */
export interface Problem {
  path: string[];
  message: string;
}

/** `routes["GET /a"][0].fail` as its keys. */
function keysOf(path: string): string[] {
  return [...path.matchAll(/\[("(?:[^"\\]|\\.)*"|\d+)\]|[\w$]+/g)]
    .map(([word, bracketed]) => bracketed ? String(JSON.parse(bracketed)) : word);
}

export function problemsOf(issues: Issue[]): Problem[] {
  return issues.map(({ path, message }) => ({ path: keysOf(path), message }));
}

/** Sorts issues into those of one rule, those of its route's key, and the rest. */
export function sortIssues(issues: Issue[], place: RulePlace): { rule: Problem[]; route: Problem[]; other: Issue[] } {
  const sorted: ReturnType<typeof sortIssues> = { rule: [], route: [], other: [] };
  for (const issue of issues) {
    const [top, ...keys] = keysOf(issue.path);
    const route = top === "global" ? null : top === "routes" ? keys.shift() : undefined;
    if (route === undefined || !sameRoute(route, place.route)) sorted.other.push(issue);
    else if (keys[0] === String(place.index)) sorted.rule.push({ path: keys.slice(1), message: issue.message });
    else if (keys.length === 0) sorted.route.push({ path: [], message: issue.message });
    else sorted.other.push(issue);
  }
  return sorted;
}

export function under(problems: Problem[], key: string): Problem[] {
  return problems.filter(({ path }) => path[0] === key).map(({ path, message }) => ({ path: path.slice(1), message }));
}

/** The problems that belong to none of `keys`. */
export function outside(problems: Problem[], keys: string[]): Problem[] {
  return problems.filter(({ path }) => !keys.includes(path[0]));
}
