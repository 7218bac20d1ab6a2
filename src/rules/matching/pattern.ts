import { LRUCache } from "lru-cache";
import { match, parse, type Token, type TokenData } from "path-to-regexp";
import { METHODS } from "node:http";
import { percentDecoded } from "../../base/shared/percent_decoded.ts";
import { unknownName } from "../schema/issue.ts";
import { compileConstraint, type Constraint } from "./constraint.ts";

export type Params = Record<string, string>;

/** A route key, in the syntax of either original. */
export interface Pattern {
  readonly method?: string;
  /** The path as written. */
  readonly path: string;
  /** Of its parameters and wildcards. */
  readonly names: readonly string[];
  /** The leading whole segments: lower-case text, or `null` for one that varies. */
  readonly segments: readonly (string | null)[];
  /** Whether a wildcard or an optional part follows those segments. */
  readonly open: boolean;
  /** Sorts the more specific of two patterns first. */
  readonly rank: string;
  match(path: string): Params | undefined;
}

/** The form of a path that patterns are matched against. An encoded slash stays encoded, as servers treat it. */
export function matchablePath(path: string): string {
  return percentDecoded(path, (text) => decodeURIComponent(text.replace(/%(?=25|2f)/gi, "%25")));
}

/** A reload parses each key to validate it and again to compile it, and most keys were in the version before. */
const parsed = new LRUCache<string, Pattern>({ maxSize: 1024 * 1024, sizeCalculation: (_, key) => 32 + key.length });

/** Throws an error that says what is wrong with the key. */
export function parsePattern(key: string): Pattern {
  let pattern = parsed.get(key);
  if (!pattern) parsed.set(key, pattern = createPattern(key));
  return pattern;
}

function createPattern(key: string): Pattern {
  const [, word, path] = /^(?:([A-Za-z-]+)\s+)?(.*)$/s.exec(key.trim())!;
  const method = word?.toUpperCase();
  if (method && !METHODS.includes(method)) throw new Error(unknownName("method", word, METHODS));
  if (!/^(\/|\*|\{\/)/.test(path)) throw new Error(`expected "PATH" or "METHOD PATH", where PATH starts with /`);

  const constraints = new Map<string, Constraint>();
  const data = tokenize(fromChi(path, constraints));
  let matcher: ReturnType<typeof match> | undefined;
  const build = (): ReturnType<typeof match> => matcher ??= match(data, { decode: false });
  // A matcher is built on its first use, except for shapes that path-to-regexp may refuse, which must fail now.
  if (
    data.tokens.some((token, i) => token.type === "group" || token.type !== "text" && isVariable(data.tokens[i + 1]))
  ) {
    withSyntaxHint(build);
  }
  return {
    method,
    path,
    names: namesIn(data.tokens),
    ...outline(data.tokens, constraints, method),
    match(candidate): Params | undefined {
      const found = build()(candidate);
      if (!found) return undefined;
      const params: Params = {};
      for (const [name, value] of Object.entries(found.params)) {
        params[name] = percentDecoded(String(value));
        if (constraints.get(name)?.(params[name]) === false) return undefined;
      }
      return params;
    },
  };
}

function namesIn(tokens: readonly Token[]): string[] {
  return tokens.flatMap((token) =>
    token.type === "text" ? [] : token.type === "group" ? namesIn(token.tokens) : token.name
  );
}

function isVariable(token: Token | undefined): boolean {
  return token !== undefined && token.type !== "text";
}

/** Rewrites the Go original's `{id}`, `{id:regexp}` and bare `*` in the Node original's syntax. */
function fromChi(path: string, constraints: Map<string, Constraint>): string {
  return path
    .replace(/(?<!\\)\{([A-Za-z_][\w-]*)(?::((?:\\.|\{[^{}]*\}|[^\\{}])+))?\}/g, (_, name: string, source?: string) => {
      if (source?.includes("[:")) throw new Error("a class such as [[:digit:]] is Go's own; write [0-9]");
      if (source) constraints.set(name, compileConstraint(source));
      return `:"${name}"`;
    })
    .replace(/(?<=.)\/$/, "")
    .replace(/(\/?)(?<!\\)\*$/, '{$1*"*"}');
}

function tokenize(path: string): TokenData {
  if (/(?<!\\)\?/.test(path)) {
    throw new Error("a route ignores the query, so it cannot hold ?. Use when.query, or {/:id} for an optional part");
  }
  return withSyntaxHint(() => parse(path, { encodePath: matchablePath }));
}

function withSyntaxHint<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    const cause = (error as Error).message.split(/ at index|: |; /)[0];
    throw new Error(`${cause}. Write :id, {id}, {id:[0-9]+}, {/:id} or *rest, and put \\ before a literal ( ) [ ] + !`);
  }
}

/** The order of the Go original's router: text, then a constrained parameter, any parameter, a wildcard. */
const RANK = { text: "0", constrained: "1", parameter: "2", end: "3", open: "4" };

function outline(
  tokens: readonly Token[],
  constraints: Map<string, Constraint>,
  method: string | undefined,
): Pick<Pattern, "segments" | "open" | "rank"> {
  const parts: { text: string; rank: string }[] = [{ text: "", rank: RANK.text }];
  let open = false;
  for (const [i, token] of tokens.entries()) {
    if (token.type === "param") parts.at(-1)!.rank = constraints.has(token.name) ? RANK.constrained : RANK.parameter;
    else if (token.type === "text") {
      const [first, ...more] = token.value.toLowerCase().split("/");
      parts.at(-1)!.text += first;
      parts.push(...more.map((text) => ({ text, rank: RANK.text })));
    } else {
      open = true;
      if (!tokens.slice(i).every(startsSegment)) parts.pop();
      break;
    }
  }
  const whole = parts.slice(1);
  if (!open && whole.at(-1)?.text === "" && whole.at(-1)?.rank === RANK.text) whole.pop();
  return {
    segments: whole.map(({ text, rank }) => rank === RANK.text ? text : null),
    open,
    rank: whole.map(({ rank }) => rank).join("") + (open ? RANK.open : RANK.end) + (method ? "0" : "1"),
  };
}

function startsSegment(token: Token | undefined): boolean {
  if (token?.type === "group") return startsSegment(token.tokens[0]);
  return token?.type === "text" && token.value[0] === "/";
}
