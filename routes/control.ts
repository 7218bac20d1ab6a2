import { Hono } from "hono";
import type { Access } from "../src/access.ts";
import type { Instance } from "../src/instance.ts";
import { frontOrigin } from "../src/listeners/link.ts";
import { guard } from "./access.ts";
import { configRoutes } from "./config.ts";
import { dashboardRoutes } from "./dashboard.ts";
import { eventRoutes } from "./events.ts";
import { journalRoutes } from "./journal.ts";
import { laneRoutes } from "./lanes.ts";
import { referenceRoutes } from "./reference.ts";
import { statusRoutes } from "./status.ts";
import type { Env } from "./support.ts";

/** Everything under `/_chaos/`. `ownPort` says that traffic comes in on another port than these routes do. */
export function controlRoutes(instance: Instance, access: Access, ownPort: boolean): Hono<Env> {
  const app = new Hono<Env>();
  app.use(async (c, next) => {
    const origin = frontOrigin(c.env.link);
    c.set("proxyUrl", ownPort ? `${origin.replace(/:\d+$/, "")}:${instance.port}` : origin);
    c.header("cache-control", "no-store");
    c.header("x-content-type-options", "nosniff");
    await next();
  });
  app.use(guard(access));
  app.route("/", dashboardRoutes());
  app.use(async (c, next) => {
    // A change asks the store for itself, and must take its lock without delay.
    if (c.req.method !== "POST" && c.req.method !== "PUT") await instance.rules.fresh();
    await next();
  });
  for (const routes of [configRoutes, laneRoutes, journalRoutes, eventRoutes, statusRoutes, referenceRoutes]) {
    app.route("/", routes(instance));
  }
  return app;
}
