// Between what is typed into a field and the value that the config holds.
import type { Schema } from "../config/schema.ts";
import { asList } from "../config/values.ts";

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
    return value !== "" && fromText(schema, String(value)) === value && typeof value === "string"
      ? value
      : JSON.stringify(value);
  }
  return asList(value).join(schema["x-kind"] === "lines" ? "\n" : ", ");
}

/** Spellings such as `1.5s` stay as text: the proxy reads them, and says what is wrong with the rest. */
export function fromText(schema: Schema, text: string): unknown {
  if (text.trim() === "") return undefined;
  if (isData(schema)) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }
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
