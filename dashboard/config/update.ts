// Brings a node of the tree in line with a new value.
import { type Document, isCollection, isMap, isScalar, isSeq, type YAMLMap, type YAMLSeq } from "yaml";
import { compact, flatten, inPlaceOf, opened, owned, pairNamed, removePair, unshare, valueOf } from "./document.ts";
import { isReordered, isValues, sameValue, type Values } from "./values.ts";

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
  if (isSeq(node) && Array.isArray(from) && Array.isArray(to) && to.length > 0) return updateList(doc, node, from, to);
  const next = inPlaceOf(node, compact(doc, to));
  // A comment after a block would land on a line of its own, below.
  if (isCollection(next) && next.comment) next.flow = true;
  return next;
}

/** Items that stay, move or change keep their comments. */
function updateList(doc: Document, list: YAMLSeq, from: unknown[], to: unknown[]): YAMLSeq {
  const spare = new Set(from.keys());
  const take = (wanted: (i: number) => boolean): number | undefined => {
    const found = [...spare].find(wanted);
    spare.delete(found!);
    return found;
  };
  const kept = to.map((item) => take((i) => sameValue(from[i], item)));
  // What is new between two items that stayed is an edit of what went from between them.
  const sources = kept.reduce<(number | undefined)[]>(
    (done, source) => [...done, source ?? take((i) => i === (done.findLast((j) => j !== undefined) ?? -1) + 1)],
    [],
  );
  const { items } = opened(list, list.items[0]);
  list.items = sources.map((i, at) => i === undefined ? compact(doc, to[at]) : update(doc, items[i], from[i], to[at]));
  return list;
}

function updateMap(doc: Document, map: YAMLMap, from: Values, to: Values): YAMLMap {
  from = withRenames(doc, map, from, to);
  const keys = [...new Set([...Object.keys(from), ...Object.keys(to)])];
  for (const key of keys) {
    if (sameValue(from[key], to[key])) continue;
    const existed = Object.hasOwn(from, key);
    if (existed && (to[key] === undefined || !pairNamed(map, key))) flatten(doc, map);
    const pair = existed ? pairNamed(map, key) : undefined;
    if (to[key] === undefined) removePair(doc, map, pair);
    else if (pair) pair.value = update(doc, pair.value, from[key], to[key]);
    else map.items.splice(key === "name" ? 0 : map.items.length, 0, doc.createPair(key, compact(doc, to[key])));
  }
  if (isReordered(keys.filter((key) => key !== "name"), Object.keys(to))) {
    unshare(doc, map, { deep: true });
    flatten(doc, map);
    map.items = Object.keys(to).flatMap((key) => pairNamed(map, key) ?? []);
  }
  return map;
}

/** Where only a name has changed, this changes the key, so that the value keeps its comments. */
function withRenames(doc: Document, map: YAMLMap, from: Values, to: Values): Values {
  const names = Object.keys(to);
  return Object.fromEntries(
    Object.entries(from).map(([key, value], i) => {
      const name = names[i];
      const pair = !Object.hasOwn(to, key) && i in names && !Object.hasOwn(from, name) && pairNamed(map, key);
      if (!pair || pairNamed(map, "<<") || !sameValue(valueOf(doc, pair.value), to[name])) return [key, value];
      pair.key = inPlaceOf(pair.key, doc.createNode(name));
      return [name, to[name]];
    }),
  );
}
