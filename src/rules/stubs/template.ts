// Fills a stub's placeholders from its request. A value is escaped for where it stands, and never read as a template.
import { randomUUID } from "node:crypto";
import { valueAt } from "../../base/json/pointer.ts";
import { HEADER_VALUE } from "../../net/http/header_list.ts";
import type { Content } from "../calls/content.ts";
import type { Params, Pattern } from "../matching/pattern.ts";

const PLACEHOLDER = /\{\{\s*(uuid|(?:params|query|body)\.[^\s{}"]+)\s*\}\}/g;
const ALONE = new RegExp(`^${PLACEHOLDER.source}$`);

/** Gives a placeholder's value; nothing if the request has none. */
export type Lookup = (name: string) => unknown;

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name]) => name);
}

export function placeholderProblem(text: string, { names }: Pattern): string | undefined {
  const known = names.map((name) => `params.${name}`);
  const unknown = placeholdersIn(text).find((name) => /^params\.\D/.test(name) && !known.includes(name));
  return unknown && `{{${unknown}}} is not in this route, which has ${known.join(", ") || "no parameters"}`;
}

export function lookupIn(params: Params, query: ReadonlyMap<string, readonly string[]>, content?: Content): Lookup {
  let uuid: string | undefined;
  return (name) => {
    if (name === "uuid") return uuid ??= randomUUID();
    const [source, ...steps] = name.split(".");
    const key = steps.join(".");
    if (source === "params") return Object.hasOwn(params, key) ? params[key] : undefined;
    if (source === "query") return query.get(key)?.[0];
    const pointer = `/${steps.join("/")}`;
    return content?.format === "json" ? valueAt(content.json, pointer) : content?.valuesOf(pointer)[0];
  };
}

/** In JSON, a placeholder that is a whole string keeps its value's type. */
export function filledJson(body: unknown, lookup: Lookup): string {
  return JSON.stringify(body).replace(/"(?:[^"\\]|\\.)*"(:?)/g, (string, colon) => {
    const name = colon ? undefined : ALONE.exec(string.slice(1, -1))?.[1];
    return name ? JSON.stringify(lookup(name) ?? null) : filled(string, lookup, inJsonString);
  });
}

export function filledText(text: string, contentType: string, lookup: Lookup): string {
  const escape = /json|event-stream/i.test(contentType)
    ? inJsonString
    : /xml|html/i.test(contentType)
    ? inMarkup
    : /urlencoded/i.test(contentType)
    ? inUrl
    : String;
  return filled(text, lookup, escape);
}

export function filledHeader(name: string, value: string, lookup: Lookup): string {
  const holdsUrl = /^((content-)?location|link|set-cookie)$/i.test(name);
  return filled(value, lookup, (text) => holdsUrl || !HEADER_VALUE.test(text) ? inUrl(text) : text);
}

function filled(text: string, lookup: Lookup, escape: (text: string) => string): string {
  return text.replace(PLACEHOLDER, (_, name) => {
    const value = lookup(name) ?? "";
    return escape(typeof value === "string" ? value : JSON.stringify(value));
  });
}

function inJsonString(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function inMarkup(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function inUrl(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}
