import { Hono } from "hono";
import type { Access } from "../src/net/http/access.ts";
import { Refused } from "../src/net/http/refused.ts";
import { onPort } from "../src/net/http/target.ts";
import type { Instance } from "../src/instance.ts";
import { frontOrigin } from "../src/net/listeners/link.ts";
import { guard } from "./access.ts";
import { dashboardRoutes } from "./dashboard.ts";
import { ROUTES } from "./list.ts";
import { readQuery } from "./query.ts";
import { refusalResponse } from "./refusal.ts";
import type { Env } from "./route.ts";

/** Everything under `/_chaos/`. `ownPort` says that traffic comes in on another port than these routes do. */
export function controlRoutes(instance: Instance, access: Access, ownPort: boolean): Hono<Env> {
  const app = new Hono<Env>();
  app.use(async (c, next) => {
    const origin = frontOrigin(c.env.link);
    c.set("proxyUrl", ownPort ? onPort(origin, instance.ports.main!) : origin);
    c.set("control", controlOnly.fetch);
    c.header("cache-control", "no-store");
    c.header("x-content-type-options", "nosniff");
    await next();
  });
  app.use(guard(access));
  app.route("/", dashboardRoutes());
  app.use(async (c, next) => {
    // A change reads the store itself, and must take its lock at once, so only other requests wait here.
    if (c.req.method !== "POST" && c.req.method !== "PUT") await instance.lanes.fresh();
    await next();
  });
  for (const { method, path, query, handle } of ROUTES) {
    app.on(method, patternOf(path), (c) => handle(c, instance, query ? readQuery(c, query) : {}));
  }
  for (const { path } of ROUTES) {
    const methods = ROUTES.filter((route) => route.path === path).map(({ method }) => method);
    app.all(patternOf(path), (c) => {
      c.header("allow", methods.flatMap((method) => method === "GET" ? ["GET", "HEAD"] : method).join(", "));
      throw new Refused(405, `this route takes ${methods.join(" or ")}`);
    });
  }
  const controlOnly: Hono<Env> = new Hono<Env>().route("/_chaos", app)
    .notFound((c) => refusalResponse(c, new Refused(404, "there is no such control route"), instance.log))
    .onError((error, c) => refusalResponse(c, error, instance.log));
  return app;
}

/** The last parameter also matches slashes, so that an id with one is refused as a bad id, and gets no 404. */
function patternOf(path: string): string {
  return path.replace(/\{(\w+)\}(\/?)/g, (_, name, slash) => `:${name}${slash || "{.+}"}`);
}
