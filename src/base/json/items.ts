// Finds the parts of valid JSON in its text. A parser's tree would take a hundred times the text's size in memory.

/** A member or an element, by its offsets. */
export interface Item {
  /** An element's is its index. */
  name: string;
  start: number;
  /** Where its value starts. */
  value: number;
  end: number;
}

const [QUOTE, BACKSLASH] = [0x22, 0x5c];

export function rootOf(json: string): Item {
  const start = pastSpace(json, 0);
  return { name: "", start, value: start, end: json.trimEnd().length };
}

/** The items of an object or a list; any other value has none. */
export function* itemsOf(json: string, parent: Item): Generator<Item> {
  const isObject = json[parent.value] === "{";
  if (!isObject && json[parent.value] !== "[") return;
  let start = pastSpace(json, parent.value + 1);
  for (let index = 0; start < parent.end - 1; index++) {
    const nameEnd = isObject ? pastString(json, start) : start;
    const value = isObject ? pastSpace(json, json.indexOf(":", nameEnd) + 1) : start;
    const end = pastValue(json, value);
    yield { name: isObject ? JSON.parse(json.slice(start, nameEnd)) : String(index), start, value, end };
    start = pastSpace(json, pastSpace(json, end) + 1);
  }
}

function pastSpace(json: string, at: number): number {
  while (json.charCodeAt(at) <= 0x20) at++;
  return at;
}

function pastString(json: string, at: number): number {
  for (at++; json.charCodeAt(at) !== QUOTE; at++) if (json.charCodeAt(at) === BACKSLASH) at++;
  return at + 1;
}

function pastValue(json: string, at: number): number {
  for (let depth = 0;;) {
    const character = json[at];
    const closes = character === "}" || character === "]";
    if (depth === 0 && (closes || character === "," || character <= " ")) return at;
    if (closes) depth--;
    else if (character === "{" || character === "[") depth++;
    at = character === '"' ? pastString(json, at) : at + 1;
  }
}
