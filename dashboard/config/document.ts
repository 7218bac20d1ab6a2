// Changes YAML as a tree, so that comments, anchors and the author's layout survive.
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
} from "yaml";
import { merge } from "./merge.ts";
import { isValues, sameName, sameValue, type Values } from "./values.ts";

export function parseConfig(text: string): Document {
  const doc = parseDocument(text, { merge: true, uniqueKeys: false });
  const [error] = doc.errors;
  if (error) {
    throw new Error(`The YAML has a mistake on line ${error.linePos?.[0].line}. Fix it in the YAML tab first.`);
  }
  return doc;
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
  const faithful = merge(before, after, text, { mineWins: true });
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

/** Changes `node`, which was read as `from`, to mean `to`, and touches only what differs. */
export function update(doc: Document, written: unknown, from: unknown, to: unknown): unknown {
  if (sameValue(from, to)) return written;
  const node = owned(doc, written);
  if (isValues(from) && isValues(to)) {
    if (isMap(node)) return updateMap(doc, node, from, to);
    const [only, ...more] = new Set([...Object.keys(from), ...Object.keys(to)]);
    const isShortForm = isScalar(node) && more.length === 0 && node.value === from[only] && only in to;
    if (isShortForm) return update(doc, node, from[only], to[only]);
  }
  unshare(doc, node, { deep: true });
  const next = inPlaceOf(node, compact(doc, to));
  // A comment after a block would land on a line of its own, below.
  if (isCollection(next) && next.comment) next.flow = true;
  return next;
}

function updateMap(doc: Document, map: YAMLMap, from: Values, to: Values): YAMLMap {
  for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
    if (sameValue(from[key], to[key])) continue;
    const existed = Object.hasOwn(from, key);
    if (existed && (to[key] === undefined || !pairNamed(map, key))) flatten(doc, map);
    const pair = existed ? pairNamed(map, key) : undefined;
    if (to[key] === undefined) removePair(doc, map, pair);
    else if (pair) pair.value = update(doc, pair.value, from[key], to[key]);
    else map.items.splice(key === "name" ? 0 : map.items.length, 0, doc.createPair(key, compact(doc, to[key])));
  }
  return map;
}

/** The comment above a key may be about more than that key, so it passes to the next one. */
export function removePair(doc: Document, map: YAMLMap, pair: Pair | undefined): void {
  if (!pair) return;
  unshare(doc, pair.value, { deep: true });
  const at = map.items.indexOf(pair);
  map.items.splice(at, 1);
  const comment = isNode(pair.key) && pair.key.commentBefore;
  const heir = map.items[at]?.key;
  if (comment && isNode(heir)) heir.commentBefore = [comment, heir.commentBefore].filter(Boolean).join("\n");
  else if (comment) map.comment = [comment, map.comment].filter(Boolean).join("\n");
}
