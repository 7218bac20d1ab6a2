// Changes YAML as a tree, so that comments, anchors and the author's layout survive.
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  type Node,
  type Pair,
  parseAllDocuments,
  parseDocument,
  type Scalar,
  type ScalarTag,
  stringify,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { mergeLines } from "./merge_lines.ts";
import { Numeral, sameName, sameValue, type Values } from "./values.ts";

const NUMERAL: ScalarTag = {
  tag: "!numeral",
  default: true,
  identify: (value) => value instanceof Numeral,
  resolve: (digits) => new Numeral(digits),
  stringify: ({ value }) => String(value),
};

export function parseConfig(text: string): Document {
  const options = { schema: "core", resolveKnownTags: false, merge: true, uniqueKeys: false, customTags: [NUMERAL] };
  // The proxy takes no notice of an empty document, such as the one after a closing `---`.
  const filled = parseAllDocuments(text, options)
    .filter(({ contents, errors }) => errors.length > 0 || !isScalar(contents) || contents.value !== null);
  const doc = filled.length === 1 ? filled[0] : parseDocument(text, options);
  const [error] = doc.errors;
  if (error) throw mistake(`on line ${error.linePos?.[0].line}`);
  visit(doc, {
    // Only one of the two would be shown, and an edit or a merge could lose the other.
    Map(_, { items }) {
      const keys = new Set<string>();
      for (const key of items.map((pair) => (pair.key as Scalar | null)?.source ?? keyOf(pair))) {
        if (keys.has(key) && key !== "<<") throw mistake(`with the key “${key}”, which is there twice`);
        keys.add(key);
      }
    },
    Scalar(place, node) {
      const isInexact = typeof node.value === "number" && String(node.value) !== node.source;
      if (isInexact && place !== "key" && !node.tag) node.value = new Numeral(node.source!);
    },
  });
  return doc;
}

export function mistake(where: string): Error {
  return new Error(`The YAML has a mistake ${where}. Fix it in the YAML tab first.`);
}

/** Throws if the text is not YAML. */
export function readValue(text: string): unknown {
  return parseConfig(text).toJS({ maxAliasCount: 10_000 });
}

export function printed(value: unknown): string {
  return stringify(value, { customTags: [NUMERAL], aliasDuplicateObjects: false }).trimEnd();
}

export function rewrite(text: string, change: (doc: Document, root: YAMLMap) => void): string {
  const doc = parseConfig(text);
  const layout = {
    lineWidth: 0,
    indent: /^[^\s#].*:\s*\n( +)[^\s#]/m.exec(text)?.[1].length ?? 2,
    indentSeq: !/^( *)[^\s#-].*:\s*\n\1- /m.test(text),
  };
  const before = doc.toString(layout);
  if (!isMap(doc.contents)) doc.contents = inPlaceOf(doc.contents, doc.createNode({}));
  const root = doc.contents as YAMLMap;
  if (root.items.length === 0) root.flow = false;
  change(doc, root);
  const after = doc.toString(layout);
  // Printing evens out spacing everywhere. The merge puts the author's back on the lines that were not edited.
  const faithful = mergeLines(before, after, text, { mineWins: true });
  return faithful !== undefined && meansTheSame(faithful, after) ? faithful : after;
}

function meansTheSame(a: string, b: string): boolean {
  try {
    return sameValue(...[a, b].map((text) => parseConfig(text).toJS({ maxAliasCount: -1 })) as [unknown, unknown]);
  } catch {
    return false;
  }
}

export function valueOf(doc: Document, node: unknown): unknown {
  return isNode(node) ? node.toJS(doc, { maxAliasCount: -1 }) : node;
}

export function keyOf({ key }: Pair): string {
  const name = isScalar(key) ? key.value : key;
  return typeof name === "symbol" ? "<<" : String(name);
}

export function pairNamed(map: YAMLMap, name: string): Pair | undefined {
  return map.items.find((pair) => keyOf(pair) === name) ?? map.items.find((pair) => sameName(keyOf(pair), name));
}

/** Gives `next` the comments of the node that it replaces. */
export function inPlaceOf<Next extends Node>(old: unknown, next: Next): Next {
  if (!isNode(old)) return next;
  return Object.assign(next, { comment: old.comment, commentBefore: old.commentBefore, spaceBefore: old.spaceBefore });
}

export function joinComments(...comments: (string | null | undefined)[]): string | undefined {
  return comments.filter(Boolean).join("\n") || undefined;
}

/** Takes off a node the comments that a blank line sets apart from it, such as a heading, and gives them. */
export function takeApart(node: unknown): string | undefined {
  if (!isNode(node)) return undefined;
  const [, apart, own] = /^([^]*\n)(?:\r?\n([^]*))?$/.exec(node.commentBefore ?? "") ?? [];
  if (apart !== undefined) node.commentBefore = own || undefined;
  return apart;
}

function copyOf(doc: Document, alias: Node): Node {
  return inPlaceOf(alias, doc.createNode(valueOf(doc, alias), { aliasDuplicateObjects: false }));
}

/** Writes out the aliases of `node`, or with `deep` those of anything in it, so that changing it changes nothing else. */
export function unshare(doc: Document, node: unknown, { deep = false } = {}): void {
  if (!isNode(node)) return;
  const anchored = new Set<unknown>(node.anchor ? [node] : []);
  if (deep) visit(node, { Value: (_, inner) => void (inner.anchor && anchored.add(inner)) });
  if (anchored.size === 0) return;
  visit(doc, { Alias: (_, alias) => anchored.has(alias.resolve(doc)) ? copyOf(doc, alias) : undefined });
}

/** Writes out the aliases inside a node, which may then move to before their anchors. */
export function standalone(doc: Document, node: unknown): unknown {
  if (isNode(node)) visit(node, { Alias: (_, alias) => copyOf(doc, alias) });
  return node;
}

/** A node that can be changed alone, to put where `node` was. */
export function owned(doc: Document, node: unknown): unknown {
  if (isAlias(node)) return copyOf(doc, node);
  unshare(doc, node);
  return node;
}

/** Writes out what a map takes from merge keys, since a merged key cannot be edited or removed. */
export function flatten(doc: Document, map: YAMLMap): void {
  const at = map.items.findIndex((pair) => keyOf(pair) === "<<");
  if (at === -1) return;
  const merged = Object.entries(valueOf(doc, map) as Values)
    .filter(([key]) => !map.items.some((pair) => keyOf(pair) === key))
    .map(([key, value]) => doc.createPair(key, value, { aliasDuplicateObjects: false }));
  unshare(doc, map.items[at].value, { deep: true });
  if (merged.length > 0) inPlaceOf(map.items[at].key, merged[0].key as Node);
  map.items.splice(at, 1, ...merged);
}

/** A new value, with short maps and lists on one line. */
export function compact(doc: Document, value: unknown): Node {
  const node = doc.createNode(value, { aliasDuplicateObjects: false });
  visit(node, { Collection: (_, inner) => void (inner.flow = JSON.stringify(inner).length <= 70) });
  return node;
}

/** Readies a collection for edits. The parser gives it the comment above its first item, which belongs to that item. */
export function opened<List extends YAMLMap | YAMLSeq>(list: List, first: unknown): List {
  if (list.items.length === 0) {
    list.flow = false;
    [list.commentBefore, list.comment] = [list.commentBefore ?? list.comment, undefined];
  } else if (isNode(first) && list.commentBefore && !first.commentBefore) {
    [first.commentBefore, list.commentBefore] = [list.commentBefore, undefined];
  }
  return list;
}

/** The comment above a key may be about more than that key, so it passes to the next one. */
export function removePair(doc: Document, map: YAMLMap, pair: Pair | undefined): void {
  if (!pair) return;
  unshare(doc, pair.value, { deep: true });
  const at = map.items.indexOf(pair);
  map.items.splice(at, 1);
  if (isNode(pair.key)) leaveComment(map, at, pair.key.commentBefore);
}

/** Puts a comment where the pair at `index` was. */
export function leaveComment(map: YAMLMap, index: number, comment: string | null | undefined): void {
  const heir = map.items[index]?.key;
  if (isNode(heir)) heir.commentBefore = joinComments(comment, heir.commentBefore);
  else map.comment = joinComments(comment, map.comment);
}
