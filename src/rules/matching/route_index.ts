import { matchablePath, type Params, type Pattern } from "./pattern.ts";

export interface Match<T> {
  readonly value: T;
  readonly params: Params;
  readonly pattern: Pattern;
}

interface Route<T> {
  pattern: Pattern;
  value: T;
  order: number;
}

interface Node<T> {
  children?: Map<string | null, Node<T>>;
  /** Routes that end here, and routes whose wildcard or optional part starts here. */
  routes?: Route<T>[];
}

/** Finds the routes for a request. A tree of path segments picks the candidates, so more routes cost no more time. */
export class RouteIndex<T> {
  readonly #root: Node<T> = {};
  #size = 0;

  add(pattern: Pattern, value: T): void {
    let node = this.#root;
    for (const segment of pattern.segments) {
      const children = node.children ??= new Map();
      if (!children.has(segment)) children.set(segment, {});
      node = children.get(segment)!;
    }
    (node.routes ??= []).push({ pattern, value, order: this.#size++ });
  }

  /** Every matching route, in the order they were added. */
  all(method: string, rawPath: string): Match<T>[] {
    if (this.#size === 0) return [];
    const path = matchablePath(rawPath);
    const candidates: Route<T>[] = [];
    collect(this.#root, path.toLowerCase(), 1, candidates);
    if (candidates.length > 1) candidates.sort((a, b) => a.order - b.order);
    const matches: Match<T>[] = [];
    for (const { pattern, value } of candidates) {
      const params = acceptsMethod(pattern, method) && pattern.match(path);
      if (params) matches.push({ value, params, pattern });
    }
    return matches;
  }

  /** The most specific matching route, if any; of equals, the first. */
  best(method: string, rawPath: string): Match<T>[] {
    const matches = this.all(method, rawPath);
    if (matches.length < 2) return matches;
    // A route for HEAD itself goes before the GET route that HEAD also matches.
    const rank = ({ pattern }: Match<T>): string => pattern.rank + (pattern.method === method ? "0" : "1");
    return [matches.reduce((best, match) => rank(match) < rank(best) ? match : best)];
  }
}

export function acceptsMethod(pattern: Pattern, method: string): boolean {
  return pattern.method === undefined || pattern.method === method || method === "HEAD" && pattern.method === "GET";
}

function collect<T>(node: Node<T>, path: string, start: number, into: Route<T>[]): void {
  if (node.routes) {
    // A route that ends in two slashes keeps one of them.
    const isAtEnd = start >= path.length || start === path.length - 1 && path[start] === "/";
    for (const route of node.routes) {
      if (route.pattern.open || isAtEnd) into.push(route);
    }
  }
  if (!node.children || start > path.length) return;
  const slash = path.indexOf("/", start);
  const end = slash === -1 ? path.length : slash;
  const exact = node.children.get(path.slice(start, end));
  if (exact) collect(exact, path, end + 1, into);
  const varying = node.children.get(null);
  if (varying) collect(varying, path, end + 1, into);
}
