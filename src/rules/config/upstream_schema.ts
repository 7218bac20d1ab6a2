import * as z from "zod";
import { time } from "../schema/values.ts";

export const upstreamSchema = z.object({
  timeoutMs: time(1).optional().describe("Answers 504 if the upstream's response head takes longer"),
  preserveHost: z.boolean().optional().describe("Sends the client's `Host` in place of the target's"),
  forwardedHeaders: z.boolean().optional().describe("Adds `X-Forwarded-For`, `-Host` and `-Proto`"),
  rewriteUrls: z.boolean().optional()
    .describe(
      "Maps `Location`, `Refresh`, cookies, `Origin` and `Referer` between proxy and target, to browse a web app",
    ),
  insecure: z.boolean().optional().describe("Accepts any TLS certificate"),
  http2: z.boolean().optional().describe("Speaks HTTP/2 to the upstream, whatever the client spoke"),
});
