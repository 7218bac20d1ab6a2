import * as z from "zod";
import { hostPattern, parseHostPattern } from "../schema/host_pattern.ts";
import { condition } from "./condition.ts";

export const host = condition({
  keys: {
    host: z.array(hostPattern()).min(1, "expected at least one host").optional()
      .describe("The request is for this host, or one in this list; `*` is a wildcard, and with no port any port fits"),
  },
  create({ host }) {
    const patterns = host?.map(parseHostPattern);
    return patterns && (({ request }) => patterns.some(({ fits }) => fits(request.addressee.site)));
  },
  explain: ({ host }) => [host && `for the host ${host.join(" or ")}`],
});
