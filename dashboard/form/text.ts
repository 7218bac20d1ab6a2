// Between what is typed into a field and the value that the config holds.
import { readValue } from "../config/document.ts";
import type { Schema } from "../config/schema.ts";
import { asList, isValues, Numeral } from "../config/values.ts";
import { isJson } from "../../src/json/is_json.ts";

function isData(schema: Schema): boolean {
  return schema["x-kind"] === "data" || schema.type === "object" || !schema.type && !schema["x-kind"] ||
    schema.type === "array" && schema.items?.type === "object";
}

export function isMultiline(schema: Schema): boolean {
  return isData(schema) || schema["x-kind"] === "script" || schema["x-kind"] === "lines";
}

export function toText(schema: Schema, value: unknown): string {
  if (value === undefined) return "";
  // Text that would be read back as JSON keeps its quotes.
  if (isData(schema)) {
    return typeof value === "string" && fromText(schema, value) === value ? value : asJson(value);
  }
  return asList(value).join(schema["x-kind"] === "lines" ? "\n" : ", ");
}

/** With every digit of its numbers. */
function asJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asJson)}]`;
  if (isValues(value)) return `{${Object.entries(value).map(([key, item]) => `${asJson(key)}:${asJson(item)}`)}}`;
  if (!(value instanceof Numeral)) return JSON.stringify(value);
  return isJson(value.digits) ? value.digits : JSON.stringify(Number(value.digits));
}

/** Spellings such as `1.5s` stay as text: the proxy reads them, and says what is wrong with the rest. */
export function fromText(schema: Schema, text: string): unknown {
  if (text.trim() === "") return undefined;
  if (isData(schema)) return dataOf(text);
  if (schema.type === "array") {
    return text.split(",").map((item) => fromText(schema.items ?? {}, item.trim())).filter((item) =>
      item !== undefined
    );
  }
  if (schema["x-kind"] === "lines" && text.trim().includes("\n")) return text.trim().split("\n");
  if (!asList(schema.type).some((type) => type === "number" || type === "integer")) {
    return schema["x-kind"] === "script" ? text : text.trim();
  }
  return String(Number(text)) === text.trim() && Number.isFinite(Number(text)) ? Number(text) : text.trim();
}

function dataOf(text: string): unknown {
  if (!isJson(text)) return text;
  try {
    // JSON is YAML, whose reader keeps a number's digits. It is only stricter about white space between tokens.
    return readValue(text.trim().replaceAll(/[\t\r\n]/g, " "));
  } catch {
    // A key is there twice, which only text can hold.
    return text;
  }
}
