// What the page can do to a config. Each edit takes its text and gives the new text.
import { type Document, isScalar, type Node, type YAMLMap, type YAMLSeq } from "yaml";
import {
  compact,
  inPlaceOf,
  joinComments,
  keyOf,
  leaveComment,
  owned,
  parseConfig,
  removePair,
  rewrite,
  standalone,
  takeApart,
  unshare,
  valueOf,
} from "./document.ts";
import { routePair, routesOf, rulesOf, topLevel } from "./nodes.ts";
import { type RulePlace, sameRoute, type WrittenRule } from "./outline.ts";
import { update } from "./update.ts";
import { sameName, valueNamed, type Values } from "./values.ts";

/** Sets a top-level key, or removes it if `value` is undefined. `from` is what it was read as, if not as written. */
export function withSetting(text: string, name: string, value: unknown, from?: unknown): string {
  return rewrite(text, (doc, root) => {
    const pair = topLevel(doc, root, name);
    if (value === undefined) removePair(doc, root, pair);
    else if (pair) pair.value = update(doc, pair.value, from ?? valueOf(doc, pair.value), value);
    else {
      const firstList = root.items.findIndex((item) => ["global", "routes"].some((key) => sameName(keyOf(item), key)));
      root.items.splice(
        firstList > 0 ? firstList : root.items.length,
        0,
        doc.createPair(name, value, { aliasDuplicateObjects: false }),
      );
    }
  });
}

/** Adds a rule, or changes `old` and moves it if its route is another now. */
export function withRule(text: string, old: WrittenRule | undefined, route: string | null, value: Values): string {
  return rewrite(text, (doc, root) => {
    if (!old) {
      const rule = doc.createNode({}) as YAMLMap;
      rule.items = Object.entries(value).map(([key, item]) => doc.createPair(key, compact(doc, item)));
      return void rulesOf(doc, root, route).items.push(rule);
    }
    const { items } = rulesOf(doc, root, old.route);
    let rule = owned(doc, items[old.index]);
    if (isScalar(rule)) rule = inPlaceOf(rule, doc.createNode({ [String(rule.value)]: {} }));
    items[old.index] = rule = update(doc, rule, old.value, value);
    if (sameRoute(old.route, route)) return;
    if (route !== null && old.route !== null && items.length === 1 && !routePair(routesOf(doc, root), route)) {
      const pair = routePair(routesOf(doc, root), old.route)!;
      pair.key = inPlaceOf(pair.key, doc.createNode(route));
    } else {
      const moved = standalone(doc, rule) as Node;
      moved.commentBefore = joinComments(takeOut(doc, root, old), moved.commentBefore);
      rulesOf(doc, root, route).items.push(moved);
    }
  });
}

export function withoutRule(text: string, place: RulePlace): string {
  return rewrite(text, (doc, root) => takeOut(doc, root, place));
}

export function withRuleMoved(text: string, { route, index }: RulePlace, by: number): string {
  return rewrite(text, (doc, root) => swap(doc, rulesOf(doc, root, route).items, index, index + by, (rule) => [rule]));
}

export function withRouteMoved(text: string, route: string, by: number): string {
  return rewrite(text, (doc, root) => {
    const routes = routesOf(doc, root);
    const index = routes.items.indexOf(routePair(routes, route)!);
    swap(doc, routes.items, index, index + by, ({ key, value }) => [key, value]);
  });
}

export function presetRuleNames(preset: string): unknown[] {
  return (parseConfig(preset).toJS() as Values[]).map(({ name }) => name);
}

/** Adds the preset's rules that the global list lacks, or with `on` false removes them all. */
export function withPreset(text: string, preset: string, on: boolean): string {
  return rewrite(text, (doc, root) => {
    const list = rulesOf(doc, root, null);
    const names = presetRuleNames(preset);
    const present = list.items.map((rule) => valueNamed(valueOf(doc, rule), "name"));
    if (on) {
      const rules = (parseConfig(preset).contents as YAMLSeq).items;
      return void list.items.push(...rules.filter((_, i) => !present.includes(names[i])));
    }
    for (let index = present.length - 1; index >= 0; index--) {
      if (names.includes(present[index])) takeOut(doc, root, { route: null, index });
    }
  });
}

/** A route goes with its last rule, and this then gives the route's comment. */
function takeOut(doc: Document, root: YAMLMap, { route, index }: RulePlace): string | undefined {
  const list = rulesOf(doc, root, route);
  unshare(doc, list.items[index], { deep: true });
  const [gone] = list.items.splice(index, 1) as Node[];
  const [apart, heir] = [takeApart(gone), list.items[index] as Node | undefined];
  if (heir) {
    if (apart) [heir.commentBefore, heir.spaceBefore] = [joinComments(apart, heir.commentBefore), gone.spaceBefore];
    return;
  }
  if (list.items.length > 0) return void (list.comment = joinComments(apart?.trimEnd(), list.comment));
  list.flow = true;
  if (route === null) return void (list.commentBefore = joinComments(list.commentBefore, apart?.trimEnd()));
  const routes = routesOf(doc, root);
  const at = routes.items.indexOf(routePair(routes, route)!);
  const key = routes.items.splice(at, 1)[0].key as Node;
  // The parser may have put the next route's comment there.
  leaveComment(routes, at, joinComments(takeApart(key), apart, list.comment));
  routes.flow ||= routes.items.length === 0;
  return joinComments(key.commentBefore, key.comment, list.commentBefore);
}

/** Comments move with their items. Blank lines, and the comments that those set apart, stay where they were. */
function swap<Item>(doc: Document, items: Item[], a: number, b: number, nodesOf: (item: Item) => unknown[]): void {
  if (!(a in items && b in items)) return;
  // An alias may not come before its anchor.
  for (const node of nodesOf(items[Math.min(a, b)])) unshare(doc, node, { deep: true });
  const [first, second] = [a, b].map((index) => nodesOf(items[index])[0] as Node);
  [first.spaceBefore, second.spaceBefore] = [second.spaceBefore, first.spaceBefore];
  const [aboveFirst, aboveSecond] = [first, second].map(takeApart);
  first.commentBefore = joinComments(aboveSecond, first.commentBefore);
  second.commentBefore = joinComments(aboveFirst, second.commentBefore);
  [items[a], items[b]] = [items[b], items[a]];
}
