import * as z from "zod";
import { refuse, time } from "../schema/values.ts";

export const FILE_OPTIONS = ["cert", "key", "ca"] as const;

const PEM_FILE = "expected the path of a PEM file, such as certs/client.pem";
const PROXY = "expected an HTTP proxy's URL, such as http://proxy.example:3128, which may have USER:PASSWORD@";

function pemFile(): z.ZodString {
  return z.string(PEM_FILE).trim().regex(/^(?!-----BEGIN)[^\n\0]+$/, PEM_FILE);
}

function isProxyUrl(text: string): boolean {
  return /^http:\/\/[^\s/?#]+$/.test(text) && !text.includes("${") && URL.canParse(text) && new URL(text).port !== "0";
}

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
  cert: pemFile().optional().describe(
    "A PEM file with the certificate to show an upstream that wants one, and its chain",
  ),
  key: pemFile().optional().describe("A PEM file with that certificate's private key, unless `cert` holds it too"),
  ca: pemFile().optional().describe("A PEM file with roots to trust, beside the usual ones"),
  proxy: z.string(PROXY).refine(isProxyUrl, PROXY).meta({ "x-kind": "url" }).optional()
    .describe("An HTTP proxy to go through. Its URL may have `USER:PASSWORD@`"),
}).superRefine(({ cert, key }, ctx) => {
  if (key !== undefined && cert === undefined) refuse(ctx, "key", "a key needs its certificate; name that in cert");
});
