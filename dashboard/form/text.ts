// Between what is typed into a field and the value that the config holds.
import { readValue } from "../config/document.ts";
import type { Schema } from "../config/schema.ts";
import { asJson, asList } from "../config/values.ts";
import { isJson } from "../../src/base/shared/is_json.ts";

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
