// Edits valid JSON as text, so that everything else keeps its bytes: key order, spacing, and numbers that no double holds.
import { pointerTokens } from "../../http/json_pointer.ts";
import { type Item, itemsOf, rootOf } from "./json_items.ts";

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

/** Removes every member of that name, each with the comma after it, or before it if it is the last. */
export function deleteMember(json: string, key: string): string {
  const steps = pointerTokens(key);
  const name = steps.pop();
  const { at, rest } = descend(json, steps);
  if (rest.length > 0 || !applies(json, key)) return json;
  let [edited, copied] = ["", 0];
  let lastKept: Item | undefined;
  let doomed: { start: number; end: number } | undefined;
  for (const item of itemsOf(json, at)) {
    if (item.name === name) doomed = { start: doomed?.start ?? item.start, end: item.end };
    else {
      if (doomed) [edited, copied] = [edited + json.slice(copied, doomed.start), item.start];
      [lastKept, doomed] = [item, undefined];
    }
  }
  if (!doomed) return edited + json.slice(copied);
  return edited + json.slice(copied, lastKept?.end ?? doomed.start) + json.slice(doomed.end);
}
