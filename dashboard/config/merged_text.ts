// Writes what a merge has settled on, with both sides' comments.
import { type Document, isMap, Lexer, type Node, type Pair, visit, type YAMLMap } from "yaml";
import { type Contents, contentsOf } from "./compare.ts";
import { inPlaceOf, parseConfig, rewrite, standalone, unshare } from "./document.ts";
import { withSetting } from "./edits.ts";
import { mergeLines } from "./merge_lines.ts";
import { routePair, routesOf, rulesOf } from "./nodes.ts";
import { tidyRoute, type WrittenRule } from "./outline.ts";
import { update } from "./update.ts";
import { sameValue, type Values } from "./values.ts";

export interface MergedRule {
  route: string | null;
  value: Values;
  /** Where each side has it. */
  mine?: WrittenRule;
  theirs?: WrittenRule;
}

export interface Outcome {
  settings: Contents["settings"];
  routes: { route: string | null; rules: MergedRule[] }[];
}

export function textOf(outcome: Outcome, base: string, mine: string, theirs: string): string {
  // Joining lines keeps both sides' layout, but knows nothing of rules, so it is used only where it comes out right.
  const joined = mergeLines(base, mine, theirs);
  if (joined !== undefined && says(joined, outcome)) return joined;
  const text = withRules(withSettings(theirs, outcome), outcome, mine);
  const known = new Set([base, text].flatMap(commentsOf));
  const strays = [mine, theirs].flatMap(commentsOf).filter((comment) => !known.has(comment));
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  return strays.length > 0 ? [text.replace(/\r?\n$/, ""), ...new Set(strays), ""].join(lineEnd) : text;
}

function says(text: string, outcome: Outcome): boolean {
  const gist = (settings: Outcome["settings"], routes: { route: string | null; rules: { value: Values }[] }[]) => [
    [...settings.keys()].sort().map((key) => [key, settings.get(key)!.value]),
    routes.map(({ route, rules }) => [tidyRoute(route), rules.map(({ value }) => value)]),
  ];
  try {
    const { settings, routes } = contentsOf(text);
    return sameValue(gist(settings, [...routes.values()]), gist(outcome.settings, outcome.routes));
  } catch {
    return false;
  }
}

function commentsOf(text: string): string[] {
  return [...new Lexer().lex(text)].filter((token) => token.startsWith("#")).map((comment) => comment.trim());
}

function withSettings(text: string, { settings }: Outcome): string {
  const present = contentsOf(text).settings;
  for (const [key, { name }] of new Map([...settings, ...present])) {
    const value = settings.get(key)?.value;
    if (!sameValue(value, present.get(key)?.value)) text = withSetting(text, name, value);
  }
  return text;
}

/** Starts from their text, and brings rules over from mine. */
function withRules(theirs: string, { routes }: Outcome, mine: string): string {
  const present = contentsOf(theirs).routes;
  const wanted = new Map(routes.map((group) => [tidyRoute(group.route), group]));
  const touched = [...new Map([...wanted, ...present])].filter(([key]) => {
    const [before, after] = [present, wanted].map((all) => all.get(key)?.rules.map(({ value }) => value));
    return !sameValue(before, after);
  }).map(([, { route }]) => route);
  const source = parseConfig(mine);
  standalone(source, source.contents);
  visit(source, { Value: (_, node) => void delete node.anchor });
  const myRoot = source.contents as YAMLMap;

  return rewrite(theirs, (doc, root) => {
    const lists = new Map(touched.map((route) => [tidyRoute(route), detached(doc, root, route)]));
    const nodeOf = ({ value, mine, theirs }: MergedRule): unknown => {
      const own = theirs && lists.get(tidyRoute(theirs.route))?.[theirs.index];
      if (!mine || own && !(sameValue(mine.value, value) && !sameValue(theirs.value, value))) {
        return own ? update(doc, own, theirs.value, value) : doc.createNode(value);
      }
      return update(doc, rulesOf(source, myRoot, mine.route).items[mine.index], mine.value, value);
    };
    for (const route of touched) {
      const list = rulesOf(doc, root, route);
      list.items = wanted.get(tidyRoute(route))?.rules.map(nodeOf) ?? [];
      list.flow ||= list.items.length === 0;
      if (route === null || present.has(tidyRoute(route)) || !isMap(myRoot)) continue;
      const pair = routePair(routesOf(doc, root), route)!;
      pair.key = inPlaceOf(routePair(routesOf(source, myRoot), route)?.key, pair.key as Node);
    }
    if (touched.every((route) => route === null) && sameValue([...present.keys()], [...wanted.keys()])) return;
    const map = routesOf(doc, root);
    const pairs = routes.flatMap(({ route }): Pair | [] => route === null ? [] : routePair(map, route)!);
    if (map.items.some((pair, i) => pair !== pairs[i])) unshare(doc, map, { deep: true });
    map.items = pairs;
    map.flow ||= pairs.length === 0;
  });
}

/** A route's rules, with no alias to or from them, so that they can go anywhere. */
function detached(doc: Document, root: YAMLMap, route: string | null): unknown[] {
  const list = rulesOf(doc, root, route);
  unshare(doc, list, { deep: true });
  standalone(doc, list);
  return list.items;
}
