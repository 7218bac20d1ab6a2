import { asList, isValues, sameName } from "./values.ts";

/** The part of JSON Schema that forms are made from. */
export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  examples?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  "x-kind"?: string;
  "x-shorthand"?: string;
  /** Values to offer, though others may be typed. */
  "x-choices"?: string[];
  /** What a list, and a map's names, are called in a form. */
  "x-label"?: string;
  "x-key-label"?: string;
}

/** The form of a schema that has named options, if it has one. */
export function objectForm(schema: Schema): Schema | undefined {
  return [schema, ...schema.anyOf ?? []].find((form) => Object.keys(form.properties ?? {}).length > 0);
}

/** For a list, or a map of the user's own names, the schema of its entries if those have named options, or are such lists. */
export function entrySchema({ items, additionalProperties }: Schema): Schema | undefined {
  const entry = items ?? additionalProperties;
  return typeof entry === "object" && (objectForm(entry) ?? entrySchema(entry)) ? entry : undefined;
}

/** Gives options under the schema's own names, with short forms written out. Values stay as they were typed. */
export function underOwnNames(schema: Schema, value: unknown): unknown {
  const properties = objectForm(schema)?.properties;
  const entry = entrySchema(schema);
  if (entry && schema.items) return asList(value).map((item) => underOwnNames(entry, item));
  if (entry && isValues(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, underOwnNames(entry, item)]));
  }
  if (!properties) return value;
  if (value === null) return {};
  if (!isValues(value)) return schema["x-shorthand"] ? { [schema["x-shorthand"]]: value } : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      const name = Object.keys(properties).find((known) => sameName(known, key));
      return name ? [name, underOwnNames(properties[name], item)] : [key, item];
    }),
  );
}
