// Edits valid JSON as text, so that everything else keeps its bytes: key order, spacing, and numbers that no double holds.
import { pointerTokens } from "./pointer.ts";
import { type Item, itemsOf, rootOf } from "./items.ts";

/** Follows steps as far as the document goes. Gives where it got to, and the steps that are left. */
function descend(json: string, steps: readonly string[]): { at: Item; rest: readonly string[] } {
  let at = rootOf(json);
  for (const [depth, step] of steps.entries()) {
    let next: Item | undefined;
    // Of repeated names, parsers take the last.
    for (const item of itemsOf(json, at)) if (item.name === step) next = item;
    if (!next) return { at, rest: steps.slice(depth) };
    at = next;
  }
  return { at, rest: [] };
}

/** Only a pointer can lead into a list at the top. */
function applies(json: string, key: string): boolean {
  return key[0] === "/" || json[rootOf(json).value] === "{";
}

/** Makes missing parents, and appends to an array at `-`. Gives `undefined` where the document has no such place. */
export function setMember(json: string, key: string, value: unknown): string | undefined {
  if (!applies(json, key)) return undefined;
  const { at, rest } = descend(json, pointerTokens(key));
  const content = JSON.stringify(rest.slice(1).reduceRight((inner, name) => ({ [name]: inner }), value));
  if (rest.length === 0) return json.slice(0, at.value) + content + json.slice(at.end);
  let [offset, count] = [at.value + 1, 0];
  for (const { end } of itemsOf(json, at)) [offset, count] = [end, count + 1];
  const appends = json[at.value] === "[" && ["-", String(count)].includes(rest[0]);
  if (json[at.value] !== "{" && !appends) return undefined;
  const name = appends ? "" : `${JSON.stringify(rest[0])}:`;
  return json.slice(0, offset) + (count > 0 ? "," : "") + name + content + json.slice(offset);
}

/** A member's value as it is written, or `undefined` if there is no such member. */
export function memberText(json: string, key: string): string | undefined {
  const { at, rest } = descend(json, pointerTokens(key));
  return rest.length === 0 ? json.slice(at.value, at.end) : undefined;
}

/** What to remove, by name: the member itself, or something inside it. */
type Removals = Map<string, Removals | true>;

/** Removes every member that a key names, in one pass. Each takes the comma after it, or before it if it is the last. */
export function deleteMembers(json: string, keys: readonly string[]): string {
  let [edited, copied] = ["", 0];
  const cut = (from: number, to: number): void => {
    edited += json.slice(copied, from);
    copied = to;
  };
  const prune = (parent: Item, removals: Removals): void => {
    let lastKept: Item | undefined;
    let removed: { start: number; end: number } | undefined;
    for (const item of itemsOf(json, parent)) {
      const wanted = removals.get(item.name);
      if (wanted === true) {
        removed = { start: removed?.start ?? item.start, end: item.end };
        continue;
      }
      if (removed) cut(removed.start, item.start);
      if (wanted) prune(item, wanted);
      [lastKept, removed] = [item, undefined];
    }
    if (removed) cut(lastKept?.end ?? removed.start, removed.end);
  };
  const takesNames = applies(json, "name");
  prune(rootOf(json), removalsOf(keys.filter((key) => takesNames || key[0] === "/")));
  return edited + json.slice(copied);
}

function removalsOf(keys: readonly string[]): Removals {
  const root: Removals = new Map();
  for (const steps of keys.map(pointerTokens)) {
    const last = steps.pop()!;
    let parent: Removals | true = root;
    for (const step of steps) {
      if (parent === true) break;
      if (!parent.has(step)) parent.set(step, new Map());
      parent = parent.get(step)!;
    }
    if (parent !== true) parent.set(last, true);
  }
  return root;
}
