// Finds a config's keys, routes and lists of rules in its tree, and makes them ready for edits.
import { type Document, isMap, isSeq, type Pair, type YAMLMap, type YAMLSeq } from "yaml";
import { flatten, inPlaceOf, keyOf, opened, owned, pairNamed, valueOf } from "./document.ts";
import { sameRoute } from "./outline.ts";
import { valueNamed } from "./values.ts";

export function topLevel(doc: Document, root: YAMLMap, name: string): Pair | undefined {
  if (pairNamed(root, "<<") && valueNamed(valueOf(doc, root), name) !== undefined) flatten(doc, root);
  return pairNamed(root, name);
}

function added(doc: Document, map: YAMLMap, key: string): Pair {
  const pair = doc.createPair(key, null);
  map.items.push(pair);
  return pair;
}

export function routePair(routes: YAMLMap, route: string): Pair | undefined {
  return routes.items.find((pair) => keyOf(pair) === route) ??
    routes.items.find((pair) => sameRoute(keyOf(pair), route));
}

export function routesOf(doc: Document, root: YAMLMap): YAMLMap {
  const pair = topLevel(doc, root, "routes") ?? added(doc, root, "routes");
  const node = owned(doc, pair.value);
  const routes = pair.value = isMap(node) ? node : inPlaceOf(node, doc.createNode({}) as YAMLMap);
  flatten(doc, routes);
  return opened(routes, routes.items[0]?.key);
}

export function rulesOf(doc: Document, root: YAMLMap, route: string | null): YAMLSeq {
  const parent = route === null ? root : routesOf(doc, root);
  const found = route === null ? topLevel(doc, root, "global") : routePair(parent, route);
  const pair = found ?? added(doc, parent, route ?? "global");
  let list = owned(doc, pair.value);
  if (valueOf(doc, list) === null) list = inPlaceOf(list, doc.createNode([]));
  else if (!isSeq(list)) list = doc.createNode([list]);
  return opened(pair.value = list as YAMLSeq, (list as YAMLSeq).items[0]);
}
