import * as z from "zod";
import type { Content } from "../calls/content.ts";
import { wildcard } from "../schema/wildcard.ts";
import { condition } from "./condition.ts";

const expected = z.string('expected text, a number or true or false; "*" matches any value').nullable();

export const body = condition({
  keys: {
    body: z.union([
      z.record(z.string(), expected).refine((map) => Object.keys(map).length > 0, "expected at least one name"),
      z.string().min(1, "expected some text"),
    ], "expected a map from names to values, or text").meta({ examples: [{ "/card/brand": "am*" }] }).optional()
      .describe(
        "The body contains this text. Or a map from JSON or form fields, by top-level name or JSON Pointer, to " +
          "their values; `*` is a wildcard",
      ),
  },
  create({ body }) {
    if (body === undefined) return undefined;
    const holds = typeof body === "string" ? ({ text }: Content) => text.includes(body) : allFields(body);
    return async (ctx) => {
      const content = await ctx.content();
      return content !== undefined && holds(content);
    };
  },
  explain: ({ body = {} }) =>
    typeof body === "string"
      ? [`with ${JSON.stringify(body)} in the body`]
      : Object.entries(body).map(([key, value]) => `with ${key}: ${value} in the body`),
});

function allFields(fields: Record<string, string | null>): (content: Content) => boolean {
  const tests = Object.entries(fields).map(([key, wanted]) => {
    const fits = wildcard(String(wanted));
    // 5.50 in a config is the number 5.5 in JSON.
    const number = /^-?\d+\.\d+$/.test(String(wanted)) ? String(Number(wanted)) : undefined;
    return (content: Content) => content.valuesOf(key).some((value) => fits(value) || value === number);
  });
  return (content) => tests.every((test) => test(content));
}
