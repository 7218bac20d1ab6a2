import * as z from "zod";
import { condition } from "./condition.ts";

export const service = condition({
  keys: {
    service: z.array(z.string().min(1, "expected a service's name")).min(1, "expected at least one name").optional()
      .describe("The request is for this one of the `services`, or one in this list"),
  },
  create: ({ service }) => service && (({ request }) => service.includes(request.addressee.service ?? "")),
  explain: ({ service }) => [service && `for the service ${service.join(" or ")}`],
});
