import * as z from "zod";

export type JsonSchema = z.core.JSONSchema.BaseSchema;

const QUANTITY = "^\\s*[0-9.][0-9._eE+-]*\\s*[A-Za-z%/]*\\s*$";

/** A schema as JSON Schema, in its one spelling: what forms and the reference are made from. */
export function plainJsonSchema(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema }) => tidy(jsonSchema),
  });
}

/** A schema as JSON Schema for editors, which also accepts units, short forms and empty values, as the reader does. */
export function editorJsonSchema(schema: z.ZodType): JsonSchema {
  return widen(plainJsonSchema(schema));
}

function tidy(schema: JsonSchema): void {
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema["x-kind"] === "script" && !schema.anyOf) schema.type = "string";
}

function widen(original: JsonSchema): JsonSchema {
  const schema = { ...original };
  const also = (...forms: JsonSchema[]): JsonSchema => {
    const { description, $schema, ...rest } = schema;
    return { $schema, description, anyOf: [rest, ...forms] };
  };
  if (schema.anyOf) schema.anyOf = schema.anyOf.map(widen);
  if (schema.type === "number" || schema.type === "integer") return also({ type: "string", pattern: QUANTITY });
  if (schema["x-numbered"]) return also({ type: "integer", minimum: 0, maximum: schema.enum!.length - 1 });
  if (schema.type === "string" && !schema.enum) {
    return schema["x-kind"] === "commas" ? also({ type: "array" }) : also({ type: "number" }, { type: "boolean" });
  }
  if (schema.type === "array") {
    schema.items = widen(schema.items as JsonSchema);
    return schema["x-lone-map"] ? also(schema.items) : also({ type: "null" }, { type: "string" });
  }
  if (schema.type !== "object") return schema;
  if (!schema.properties) {
    schema.additionalProperties = widen(schema.additionalProperties as JsonSchema);
    return also({ type: "null" });
  }
  const properties = Object.entries(schema.properties as Record<string, JsonSchema>);
  schema.properties = Object.fromEntries(properties.map(([name, property]) => [name, widen(property)]));
  schema.additionalProperties = false;
  if (schema["x-ignores"]) return { ...schema, patternProperties: { [String(schema["x-ignores"])]: {} } };
  const bare = properties.filter(([, property]) => property.type === "object" && !property.required?.length);
  if (schema["x-noun"] === "fault") return also({ enum: bare.map(([name]) => name).filter((name) => name !== "when") });
  return also(
    ...schema["x-shorthand"] ? [schema.properties[String(schema["x-shorthand"])] as JsonSchema] : [],
    ...schema.required?.length ? [] : [{ type: "null" } as const],
  );
}
