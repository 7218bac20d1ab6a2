import * as z from "zod";
import { condition } from "./condition.ts";

/** Stands for the config's own `target`, which is no service. */
export const TARGET = "target";

export const service = condition({
  keys: {
    service: z.array(z.string().min(1, "expected a service's name")).min(1, "expected at least one name").optional()
      .describe("The request is for this one of the `services`, or one in this list; `target` means the top-level one"),
  },
  create: ({ service }) =>
    service &&
    (({ request: { addressee } }) => service.includes(addressee.service ?? (addressee.isIntercepted ? "" : TARGET))),
  explain: (
    { service },
  ) => [service && `for ${service.map((name) => name === TARGET ? "the target" : `the service ${name}`).join(" or ")}`],
});
