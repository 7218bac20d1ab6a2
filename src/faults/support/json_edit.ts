// Edits JSON as text, so that everything else keeps its bytes: key order, spacing, and numbers that no double holds.
import { type Node, parseTree } from "jsonc-parser";

/** A key that starts with `/` is a JSON Pointer (RFC 6901); any other names a top-level member. */
function tokens(key: string): string[] {
  if (key[0] !== "/") return [key];
  return key.slice(1).split("/").map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The member or element that a token names. Of repeated names, parsers take the last. */
function child(parent: Node, token: string): Node | undefined {
  if (parent.type === "array") return /^(0|[1-9]\d*)$/.test(token) ? parent.children![Number(token)] : undefined;
  if (parent.type === "object") return parent.children!.findLast((member) => member.children![0].value === token);
}

function valueOf(node: Node): Node {
  return node.type === "property" ? node.children![1] : node;
}

function end(node: Node): number {
  return node.offset + node.length;
}

/** Follows a key as far as the document goes; `rest` is what it lacks. */
function descend(json: string, key: string): { node: Node; rest: string[] } {
  let node = parseTree(json)!;
  const rest = tokens(key);
  if (key[0] !== "/" && node.type !== "object") return { node, rest };
  for (let next; rest.length > 0 && (next = child(valueOf(node), rest[0])); rest.shift()) node = next;
  return { node, rest };
}

/** Makes missing parents, and appends to an array at `-`. Gives `undefined` where the document has no such place. */
export function setMember(json: string, key: string, value: unknown): string | undefined {
  const { node, rest } = descend(json, key);
  const at = valueOf(node);
  const content = JSON.stringify(rest.slice(1).reduceRight((inner, name) => ({ [name]: inner }), value));
  if (rest.length === 0) return json.slice(0, at.offset) + content + json.slice(end(at));
  const appends = at.type === "array" && key[0] === "/" && ["-", String(at.children!.length)].includes(rest[0]);
  if (at.type !== "object" && !appends) return undefined;
  const last = at.children!.at(-1);
  const offset = last ? end(last) : at.offset + 1;
  const name = appends ? "" : `${JSON.stringify(rest[0])}:`;
  return json.slice(0, offset) + (last ? "," : "") + name + content + json.slice(offset);
}

export function deleteMember(json: string, key: string): string {
  const { node, rest } = descend(json, key);
  if (rest.length > 0) return json;
  const siblings = node.parent!.children!;
  const index = siblings.indexOf(node);
  const [before, after] = [siblings[index - 1], siblings[index + 1]];
  const from = before && !after ? end(before) : node.offset;
  const edited = json.slice(0, from) + json.slice(after ? after.offset : end(node));
  const repeated = node.type === "property" && siblings.some((other) => other !== node && sameName(other, node));
  return repeated ? deleteMember(edited, key) : edited;
}

function sameName(a: Node, b: Node): boolean {
  return a.children![0].value === b.children![0].value;
}
