import * as z from "zod";
import { Refused } from "../src/net/http/refused.ts";
import { parseFields, queryOf } from "../src/net/http/request_target.ts";
import { show, unknownName } from "../src/rules/schema/issue.ts";
import type { Ctx } from "./route.ts";

export const count = z.string().regex(/^[1-9]\d*$/, "expected a whole number, 1 or more").transform(Number);
export const flag = z.enum(["true", "false"], "expected true or false").transform((text) => text === "true");

export function idInPath(c: Ctx): number {
  const { data, error } = count.safeParse(c.req.param("id"));
  if (error) throw new Refused(400, `id: ${error.issues[0].message}; received ${show(c.req.param("id"))}`);
  return data;
}

/** A misspelt filter is refused, since ignoring it would give a wrong answer that looks right. */
export function readQuery<Schema extends z.ZodObject>(c: Ctx, schema: Schema): z.output<Schema> {
  const known = Object.keys(schema.shape);
  const given: Record<string, string> = {};
  for (const [name, values] of parseFields(queryOf(c.env.link.target))) {
    if (!known.includes(name)) {
      if (schema.def.catchall) continue;
      throw new Refused(400, unknownName("query parameter", name, known));
    }
    if (values.length > 1) throw new Refused(400, `the query parameter ${name} is given twice`);
    given[name] = values[0];
  }
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const { path: [name], message } = result.error.issues[0];
  throw new Refused(400, `${String(name)}: ${message}; received ${show(given[String(name)])}`);
}
