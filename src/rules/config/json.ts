import type { Node } from "jsonc-parser";
import packages from "../../base/packages.cts";
import { MAX_DEPTH, show, TOO_DEEP } from "../schema/issue.ts";
import { formatPath } from "../../base/shared/config_path.ts";
import { Spelled } from "../schema/spellings.ts";
import { ConfigError, type Issue, MAX_ISSUES, type Place } from "./error.ts";
import { type Parsed, setOwn } from "./parsed.ts";

/** JSON is YAML too, but this reads it many times faster, and reload scripts send JSON. */
export function parseJson(text: string): Parsed {
  const issues: Issue[] = [];
  let tree: Node | undefined;
  return {
    value: readIfCanonical(text) ?? readWithPlaces(text, issues),
    issues,
    locate(path): Place | undefined {
      const { findNodeAtLocation, parseTree } = packages.jsonc();
      tree ??= parseTree(text)!;
      let node: Node | undefined;
      for (let depth = path.length; !node; depth--) {
        node = findNodeAtLocation(tree, path.slice(0, depth)) ?? (depth ? undefined : tree);
      }
      const before = text.slice(0, (node.parent?.type === "property" ? node.parent : node).offset).split("\n");
      return at(before.length - 1, before.at(-1)!.length);
    },
  };
}

/** Text that `JSON.stringify` would write the same has no repeated key and no number with a spelling of its own. */
function readIfCanonical(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return fitsIn(MAX_DEPTH, value) && JSON.stringify(value) === text.trimEnd() ? value : undefined;
  } catch {
    return undefined;
  }
}

function fitsIn(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((item) => fitsIn(depth - 1, item));
}

function readWithPlaces(text: string, issues: Issue[]): unknown {
  const { printParseErrorCode, visit } = packages.jsonc();
  const root: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [root];
  let key = "";

  const add = (value: unknown): void => {
    const parent = open[open.length - 1];
    if (Array.isArray(parent)) parent.push(value);
    else setOwn(parent, key, value);
  };
  const enter = (value: unknown[] | Record<string, unknown>, line: number, column: number): void => {
    if (open.length > MAX_DEPTH) throw ConfigError.of(TOO_DEEP, at(line, column));
    add(value);
    open.push(value);
  };
  visit(text, {
    onObjectBegin: (_offset, _length, line, column) => enter({}, line, column),
    onArrayBegin: (_offset, _length, line, column) => enter([], line, column),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty(name, _offset, _length, line, column, path): void {
      key = name;
      if (!Object.hasOwn(open[open.length - 1], name) || issues.length >= MAX_ISSUES) return;
      issues.push({ path: formatPath([...path(), name]), message: `duplicate key ${show(name)}`, ...at(line, column) });
    },
    onLiteralValue(value, offset, length): void {
      add(typeof value === "number" ? Spelled.ifNeeded(value, text.slice(offset, offset + length)) : value);
    },
    onError(code, _offset, _length, line, column): void {
      const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&").toLowerCase();
      throw ConfigError.of(`not valid JSON: ${words}`, at(line, column));
    },
  }, { disallowComments: true });
  return root[0];
}

function at(line: number, column: number): Place {
  return { line: line + 1, column: column + 1 };
}
