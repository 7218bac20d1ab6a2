import * as z from "zod";
import { condition } from "./condition.ts";
import { wildcard, wildcardText } from "../schema/wildcard.ts";

export const query = condition({
  keys: {
    query: z.record(z.string(), wildcardText).optional()
      .describe("Each named query parameter equals its value, in which `*` is a wildcard"),
  },
  create({ query }) {
    if (!query) return undefined;
    const wanted = Object.entries(query).map(([name, value]) => ({ name, fits: wildcard(value) }));
    return ({ request }) => wanted.every(({ name, fits }) => request.query.get(name)?.some(fits));
  },
  explain: ({ query = {} }) => Object.entries(query).map(([name, value]) => `with ?${name}=${value}`),
});
