import type * as z from "zod";
import { Refused } from "../src/http/refused.ts";
import { parseFields, queryOf } from "../src/http/request_target.ts";
import { show, unknownName } from "../src/schema/issue.ts";
import type { Ctx } from "./route.ts";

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
