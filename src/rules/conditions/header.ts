import { Buffer } from "node:buffer";
import * as z from "zod";
import { headerName } from "../schema/values.ts";
import { condition } from "./condition.ts";
import { wildcard, wildcardText } from "../schema/wildcard.ts";

const name = headerName()
  .refine((text) => !/^x-chaos-lane$/i.test(text), "the proxy takes this header out before rules run");

export const header = condition({
  keys: {
    header: z.record(name, wildcardText).optional()
      .describe("Each named header equals its value, in which `*` is a wildcard"),
  },
  create({ header }) {
    if (!header) return undefined;
    // A header's bytes arrive as Latin-1, and clients write other letters in that or in UTF-8.
    const wanted = Object.entries(header).map(([name, value]) => (
      { name, forms: [...new Set([value, Buffer.from(value).toString("latin1")])].map(wildcard) }
    ));
    return ({ request }) => wanted.every(({ name, forms }) => forms.some((fits) => fits(request.headers.get(name))));
  },
  explain: ({ header = {} }) => Object.entries(header).map(([name, value]) => `with ${name}: ${value}`),
});
