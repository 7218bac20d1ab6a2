import { METHODS } from "node:http";
import * as z from "zod";
import { condition } from "./condition.ts";

const name = z.string().refine((text) => METHODS.includes(text), "expected an HTTP method, such as GET or POST")
  .meta({ "x-kind": "method" });

export const method = condition({
  keys: { method: z.array(name).min(1, "expected at least one method").optional().describe("One method, or a list") },
  create: ({ method }) => method && (({ request }) => method.includes(request.method)),
  explain: ({ method }) => [method && `${method.join(" or ")} only`],
});
