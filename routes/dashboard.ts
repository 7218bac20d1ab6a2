import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { Hono } from "hono";
import { accepts } from "hono/accepts";
import type { Ctx, Env } from "./route.ts";

const PAGE = "index.html";

const TYPES: Record<string, string> = {
  html: "text/html",
  js: "text/javascript",
  css: "text/css",
  svg: "image/svg+xml",
  txt: "text/plain",
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  // The editor draws its error marks with data: images.
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Each file is compressed once, when it is first asked for, and off the thread that carries traffic. */
const compressed = new Map<string, Promise<Uint8Array<ArrayBuffer>>>();

export function dashboardRoutes(): Hono<Env> {
  return new Hono<Env>()
    // Mounted under a prefix, "/" would stand for the prefix with no slash after it.
    .get("/*", (c, next) => c.req.path === "/_chaos/" ? serve(c, PAGE) : next())
    .get("/assets/:path{.+}", (c) => serve(c, `assets/${c.req.param("path")}`));
}

async function serve(c: Ctx, path: string): Promise<Response> {
  const { FILES } = await import("../dashboard/bundle.generated.ts");
  if (!Object.hasOwn(FILES, path)) return c.notFound();
  c.header("content-type", `${TYPES[path.split(".").at(-1)!]}; charset=utf-8`);
  c.header("vary", "accept-encoding");
  if (path === PAGE) {
    c.header("content-security-policy", POLICY);
    // A page browsed through the proxy has this origin, and could otherwise reach into a dashboard that it opens.
    c.header("cross-origin-opener-policy", "same-origin");
  } else c.header("cache-control", "max-age=31536000, immutable");
  if (accepts(c, { header: "Accept-Encoding", supports: ["gzip"], default: "identity" }) !== "gzip") {
    return c.body(FILES[path]);
  }
  if (!compressed.has(path)) compressed.set(path, promisify(gzip)(FILES[path]).then((bytes) => new Uint8Array(bytes)));
  return c.body(await compressed.get(path)!, 200, { "content-encoding": "gzip" });
}
