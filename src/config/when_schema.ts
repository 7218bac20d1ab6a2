import { METHODS } from "node:http";
import * as z from "zod";
import { headerName, probability, refuse, time, whole } from "../schema/values.ts";

const method = z.string().refine((name) => METHODS.includes(name), "expected an HTTP method, such as GET or POST")
  .meta({ "x-kind": "method" });

export const whenSchema = z.object({
  method: z.array(method).min(1, "expected at least one method").optional().describe("One method, or a list"),
  header: z.record(
    headerName().refine((name) => !/^x-chaos-lane$/i.test(name), "the proxy takes this header out before rules run"),
    z.string('expected text; "*" matches any value'),
  ).optional()
    .describe("Each named header equals its value, in which `*` is a wildcard"),
  query: z.record(z.string(), z.string('expected text; "*" matches any value')).optional()
    .describe("Each named query parameter equals its value, in which `*` is a wildcard"),
  afterMs: time().optional().describe("The window opens this long after the version took effect"),
  forMs: time(1).optional().describe("The window stays open this long"),
  repeatMs: time(1).optional().describe("The window opens again with this period"),
  skip: whole(0).optional().describe("Lets this many requests pass before counting starts"),
  first: whole(1).optional().describe("Holds for this many requests only"),
  every: whole(1).optional().describe("Holds when the count is a multiple of this"),
  per: z.enum(["rule", "url"]).optional().describe("Keeps one count (the default), or one for each method and URL"),
  probability: probability().optional().describe("Holds for this share of the requests that get this far"),
}).superRefine(({ forMs, repeatMs, skip, first, every, per }, ctx) => {
  if (repeatMs !== undefined && forMs === undefined) {
    refuse(ctx, "repeatMs", "repeatMs needs forMs, the window's length");
  }
  if (repeatMs! < forMs!) refuse(ctx, "repeatMs", `expected at least forMs, which is ${forMs}`);
  if (every! > first!) refuse(ctx, "every", `no count up to first, which is ${first}, is a multiple of it`);
  if (per && (skip ?? first ?? every) === undefined) refuse(ctx, "per", "per needs a count: skip, first or every");
}).meta({ "x-noun": "condition" });

export type When = z.output<typeof whenSchema>;
