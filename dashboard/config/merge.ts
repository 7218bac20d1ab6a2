// Merges two edits of a config by what they mean: setting by setting, and rule by rule.
import { type Contents, contentsOf, type Successor, successors } from "./compare.ts";
import { type MergedRule, type Outcome, textOf } from "./merged_text.ts";
import { tidyRoute, titleOf, type WrittenRule } from "./outline.ts";
import { isReordered, isValues, sameValue, valueNamed, type Values } from "./values.ts";

export type Side = "mine" | "theirs";

/** Something that both sides changed, and not alike. A side has no value if it deleted the thing. */
export interface Question extends Record<Side, unknown> {
  id: string;
  about: string;
}

export interface Merged {
  questions: Question[];
  /** None until every question has its answer. */
  text?: string;
  /** Why there is nothing to merge: a text is not YAML. */
  failure?: Error;
}

type Ask = (about: string, mine: unknown, theirs: unknown) => Side;

/** A rule through the three configs. */
interface Lineage extends Partial<Record<Side, Successor>> {
  base?: WrittenRule;
}

const CLASH = Symbol();

/** `answers` are by the questions' ids. */
export function merge(base: string, mine: string, theirs: string, answers: Record<string, Side> = {}): Merged {
  if (base === theirs || mine === theirs) return { questions: [], text: mine };
  if (base === mine) return { questions: [], text: theirs };
  const questions: Question[] = [];
  const ask: Ask = (about, mine, theirs) => {
    const twins = questions.filter((question) => question.about === about).length;
    const id = JSON.stringify([about, twins, mine, theirs]);
    questions.push({ id, about, mine, theirs });
    return answers[id] ?? "mine";
  };
  let old: Contents, my: Contents, their: Contents;
  try {
    [old, my, their] = [base, mine, theirs].map(contentsOf);
  } catch (error) {
    return { questions, failure: error as Error };
  }
  const outcome = { settings: mergeSettings(old, my, their, ask), routes: mergeRoutes(old, my, their, ask) };
  return {
    questions,
    text: questions.every(({ id }) => id in answers) ? textOf(outcome, base, mine, theirs) : undefined,
  };
}

function mergeValue(base: unknown, mine: unknown, theirs: unknown): unknown {
  if (sameValue(base, mine) || sameValue(mine, theirs)) return theirs;
  if (sameValue(base, theirs)) return mine;
  if (!isValues(base) || !isValues(mine) || !isValues(theirs)) return CLASH;
  const [old, my, their] = [base, mine, theirs].map(Object.keys);
  if (isReordered(old, my) || isReordered(old, their)) return CLASH;
  const merged = interleave(their, my).map((key) => [key, mergeValue(base[key], mine[key], theirs[key])]);
  if (merged.some(([, value]) => value === CLASH)) return CLASH;
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

function mergeSettings(base: Contents, mine: Contents, theirs: Contents, ask: Ask): Outcome["settings"] {
  const settings: Outcome["settings"] = new Map();
  for (const [key, { name }] of new Map([...mine.settings, ...theirs.settings])) {
    const [old, my, their] = [base, mine, theirs].map(({ settings }) => settings.get(key)?.value);
    let value = mergeValue(old, my, their);
    if (value === CLASH) value = ask(name, my, their) === "mine" ? my : their;
    if (value !== undefined) settings.set(key, { name, value });
  }
  return settings;
}

function mergeRoutes(base: Contents, mine: Contents, theirs: Contents, ask: Ask): Outcome["routes"] {
  const lineageOf = traceRules(base, mine, theirs);
  const merged = new Map<Lineage, MergedRule>();
  for (const lineage of new Set(lineageOf.values())) {
    const rule = mergeRule(lineage, ask);
    if (rule) merged.set(lineage, rule);
  }
  const byRoute = Map.groupBy(merged.keys(), (lineage) => tidyRoute(merged.get(lineage)!.route));
  const all = [base, mine, theirs];
  // A route with no rules still counts under `matching: most-specific`.
  const staysEmpty = (key: string | null): unknown => {
    const [old, my, their] = all.map(({ routes }) => routes.get(key)?.rules.length === 0);
    return key === null || mergeValue(old, my, their);
  };
  const keys = all.map(({ routes }) => [...routes.keys()].filter((key) => byRoute.has(key) || staysEmpty(key)));
  return mergeOrder(keys, "the order of the routes", (key) => key ?? "every request", ask).map((key) => {
    const here = new Set(byRoute.get(key));
    const lists = all.map(({ routes }) =>
      (routes.get(key)?.rules ?? []).map((rule) => lineageOf.get(rule)!).filter((lineage) => here.has(lineage))
    );
    const title = (lineage: Lineage): string => titleOf(merged.get(lineage)!.value);
    const order = mergeOrder(lists, `the order of the rules for ${key ?? "every request"}`, title, ask);
    const { route } = theirs.routes.get(key) ?? mine.routes.get(key)!;
    return { route, rules: order.map((lineage) => merged.get(lineage)!) };
  });
}

/** Gives the lineage of each rule of the three configs. */
function traceRules(base: Contents, mine: Contents, theirs: Contents): Map<WrittenRule, Lineage> {
  const lineageOf = new Map<WrittenRule, Lineage>(base.rules.map((rule) => [rule, { base: rule }]));
  const added = new Map<string, Lineage>();
  for (const [side, contents] of [["theirs", theirs], ["mine", mine]] as const) {
    for (const [old, successor] of successors(base, contents)) {
      lineageOf.set(successor.rule, Object.assign(lineageOf.get(old)!, { [side]: successor }));
    }
    for (const rule of contents.rules.filter((rule) => !lineageOf.has(rule))) {
      // Both may have added it, and no two rules can share a name.
      const key = JSON.stringify(valueNamed(rule.value, "name") ?? [tidyRoute(rule.route), rule.value]);
      const lineage = added.has(key) && !added.get(key)![side] ? added.get(key)! : {};
      lineage[side] = { rule, isGuess: false };
      added.set(key, lineage);
      lineageOf.set(rule, lineage);
    }
  }
  return lineageOf;
}

function mergeRule({ base, mine, theirs }: Lineage, ask: Ask): MergedRule | undefined {
  const [old, my, their] = [base, mine?.rule, theirs?.rule]
    .map((rule) => rule && { route: tidyRoute(rule.route), value: rule.value });
  const bothChanged = !sameValue(old, my) && !sameValue(old, their) && !sameValue(my, their);
  let merged = bothChanged && (mine?.isGuess || theirs?.isGuess) ? CLASH : mergeValue(old, my, their);
  if (merged === CLASH) {
    const shown = (rule?: typeof my): Values | undefined => rule && { [rule.route ?? "global"]: [rule.value] };
    const about = `the rule “${titleOf((old ?? my)!.value)}”`;
    merged = ask(about, shown(my), shown(their)) === "mine" ? my : their;
  }
  return merged ? { ...merged as NonNullable<typeof my>, mine: mine?.rule, theirs: theirs?.rule } : undefined;
}

/** The order of the side that changed it, with the other's new items put in. */
function mergeOrder<Item>(
  [base, mine, theirs]: Item[][],
  about: string,
  name: (item: Item) => string,
  ask: Ask,
): Item[] {
  const iMoved = isReordered(base, mine);
  const isUnsure = isReordered(mine, theirs) && iMoved === isReordered(base, theirs);
  const mineLeads = isUnsure ? ask(about, mine.map(name), theirs.map(name)) === "mine" : iMoved;
  return mineLeads ? interleave(mine, theirs) : interleave(theirs, mine);
}

/** Puts what only `second` has before the next item that both have, or else last. */
function interleave<Item>(first: Item[], second: Item[]): Item[] {
  const before = new Map(first.map((item) => [item, [] as Item[]]));
  let waiting: Item[] = [];
  for (const item of second) {
    if (!before.has(item)) waiting.push(item);
    else {
      before.set(item, waiting);
      waiting = [];
    }
  }
  return [...first.flatMap((item) => [...before.get(item)!, item]), ...waiting];
}
