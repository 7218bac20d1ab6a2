// Reads YAML within the config's limits. The library's own checks do not fit them: its test for duplicate keys is
// quadratic, it refuses an anchor that is used over 100 times, and deep nesting overflows its stack.
import { Composer, type CST, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, type Node, Parser } from "yaml";
import { MAX_DEPTH, show, TOO_DEEP } from "../schema/issue.ts";
import { formatPath, type Path } from "../../base/shared/config_path.ts";
import { isMap as isPlainMap } from "../schema/respell.ts";
import { Spelled } from "../schema/spellings.ts";
import { ConfigError, type Issue, MAX_CONFIG_BYTES, MAX_ISSUES, type Place } from "./error.ts";
import { type Parsed, setOwn } from "./parsed.ts";

export function parseYaml(text: string): Parsed {
  const lines = new LineCounter();
  const placeAt = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };
  const composer = new Composer({ uniqueKeys: false, merge: false, schema: "core", resolveKnownTags: false });
  const documents = [...composer.compose(tokens(text, lines, placeAt), true, text.length)];
  const errors = documents.flatMap((
    doc,
  ) => [...doc.errors, ...doc.warnings.filter((w) => w.code === "TAG_RESOLVE_FAILED")]);
  if (errors.length > 0) {
    const issue = ({ message, pos }: typeof errors[0]): Issue => ({
      path: "",
      message: `not valid YAML: ${message.slice(0, 200)}`,
      ...placeAt(pos[0]),
    });
    throw new ConfigError([...likelyCauses(text, placeAt), ...errors.slice(0, MAX_ISSUES).map(issue)]);
  }
  const [root, second] = documents.map((doc) => doc.contents).filter((node) =>
    node && !(isScalar(node) && node.value === null)
  );
  if (second) throw ConfigError.of("expected one YAML document, but --- starts another", placeAt(second.range[0]));

  const reader = new ValueReader(text.length, placeAt);
  return {
    value: reader.read(root, []),
    issues: reader.issues,
    locate: (path) => root ? placeAt(reader.offsetOf(root, path)) : undefined,
  };
}

/** What pasting leaves in a file, and the parser then reports as something else, somewhere else. */
const PASTED: [RegExp, string][] = [
  [/^ *\t/m, "a tab is used to indent, and YAML takes only spaces"],
  [/\u00a0/, "this is a no-break space, as in text copied from a web page; use a plain one"],
  [/^```/m, "this is a Markdown fence, and no part of the config; remove it"],
];

function likelyCauses(text: string, placeAt: (offset: number) => Place): Issue[] {
  return PASTED.filter(([pattern]) => pattern.test(text))
    .map(([pattern, message]) => ({ path: "", message, ...placeAt(text.search(pattern)) }));
}

function* tokens(text: string, lines: LineCounter, placeAt: (offset: number) => Place): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read; the exact depth is checked on the value.
    if (parser.stack.length > MAX_DEPTH + 4) throw ConfigError.of(TOO_DEEP, placeAt(parser.offset));
  }
  yield* parser.end();
}

interface Anchored {
  node: Node;
  value: unknown;
  /** Its length as text with its own aliases written out. */
  size: number;
  height: number;
}

/** Builds the value. An alias shares its anchor's value and is charged that value's size, so nothing is expanded. */
class ValueReader {
  readonly issues: Issue[] = [];
  readonly #anchors = new Map<string, Anchored>();
  readonly #aliased = new Map<Node, Node>();
  readonly #placeAt: (offset: number) => Place;
  #size: number;
  #deepest = 0;

  constructor(size: number, placeAt: (offset: number) => Place) {
    this.#size = size;
    this.#placeAt = placeAt;
  }

  read(node: unknown, path: Path): unknown {
    if (isAlias(node)) return this.#alias(node, node.source, path);
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return null;
    const [sizeBefore, deepestBefore] = [this.#size, this.#deepest];
    if (node.anchor) this.#anchors.delete(node.anchor);
    this.#deepest = 0;
    this.#reach(path.length + (isScalar(node) ? 0 : 1), node);
    const value = isScalar(node)
      ? Spelled.ifNeeded(node.value, node.source ?? "")
      : isSeq(node)
      ? node.items.map((item, i) => this.read(item, [...path, i]))
      : this.#map(node.items, path);
    if (node.anchor) {
      const size = node.range![1] - node.range![0] + this.#size - sizeBefore;
      this.#anchors.set(node.anchor, { node, value, size, height: this.#deepest - path.length });
    }
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return value;
  }

  offsetOf(node: Node, path: Path): number {
    let offset = node.range![0];
    for (const key of path) {
      const parent: Node = this.#aliased.get(node) ?? node;
      const pair = isMap(parent) ? parent.items.find((item) => keyOf(item.key) === key) : undefined;
      const next = (isSeq(parent) ? parent.items[Number(key)] : pair?.value) as Node | undefined;
      offset = ((pair?.key ?? next) as Node | undefined)?.range?.[0] ?? offset;
      if (!next) break;
      node = next;
    }
    return offset;
  }

  #alias(node: Node, name: string, path: Path): unknown {
    const anchored = this.#anchors.get(name);
    if (!anchored) {
      const or = `; if the * is a wildcard, put the value in quotes, as in "*${name}"`;
      throw ConfigError.of(`the alias *${name} needs a complete anchor &${name} above it${or}`, this.#place(node));
    }
    this.#size += anchored.size;
    if (this.#size > MAX_CONFIG_BYTES) throw ConfigError.tooLarge(" with its aliases expanded", this.#place(node));
    this.#reach(path.length + anchored.height, node);
    this.#aliased.set(node, anchored.node);
    return anchored.value;
  }

  #map(pairs: { key: unknown; value: unknown }[], path: Path): Record<string, unknown> {
    const map: Record<string, unknown> = {};
    const written = new Set<string>();
    for (const pair of pairs) {
      const key = keyOf(pair.key);
      if (key === undefined) {
        this.#report(path, "a key must be plain text; put it in quotes", pair.key ?? pair.value);
        continue;
      }
      const value = this.read(pair.value, [...path, key]);
      if (key === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        for (const source of [value].flat()) {
          if (!isPlainMap(source)) this.#report(path, `<< merges maps, but received ${show(source)}`, pair.key);
          else for (const name in source) if (!Object.hasOwn(map, name)) setOwn(map, name, source[name]);
        }
      } else if (written.has(key)) this.#report([...path, key], `duplicate key ${show(key)}`, pair.key);
      else setOwn(map, key, value);
      written.add(key);
    }
    return map;
  }

  #reach(depth: number, node: Node): void {
    if (depth > MAX_DEPTH) throw ConfigError.of(TOO_DEEP, this.#place(node));
    this.#deepest = Math.max(this.#deepest, depth);
  }

  #report(path: Path, message: string, node: unknown): void {
    if (this.issues.length < MAX_ISSUES) this.issues.push({ path: formatPath(path), message, ...this.#place(node) });
  }

  #place(node: unknown): Place {
    return this.#placeAt((node as Node | null)?.range?.[0] ?? 0);
  }
}

function keyOf(node: unknown): string | undefined {
  return isScalar(node) ? node.source ?? String(node.value) : undefined;
}
