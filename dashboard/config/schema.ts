import { isValues, sameName } from "./values.ts";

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
}

/** The form of a schema that has named options, if it has one. */
export function objectForm(schema: Schema): Schema | undefined {
  return [schema, ...schema.anyOf ?? []].find((form) => Object.keys(form.properties ?? {}).length > 0);
}

/** Gives options under the schema's own names, with short forms written out. Values stay as they were typed. */
export function underOwnNames(schema: Schema, value: unknown): unknown {
  const properties = objectForm(schema)?.properties;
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
