import { Hono } from "hono";
import { keepShape } from "./base/runtime/keep_shape.ts";
import type { Access } from "./net/http/access.ts";
import { refusalResponse } from "../routes/refusal.ts";
import type { Ctx, Env } from "../routes/route.ts";
import { pathOf } from "./net/http/request_target.ts";
import type { Instance } from "./instance.ts";
import type { Handler, Link } from "./net/listeners/link.ts";
import { interceptedBy } from "./engine/proxy/addressee.ts";
import { handle } from "./engine/proxy/handle.ts";
import { VIA_PREFIX } from "./engine/proxy/lane_choice.ts";
import { Refused } from "./net/http/refused.ts";

/** What a port serves. Only `--control-port` separates control from traffic. A service's own port carries nothing but its traffic. */
export type Role = "both" | "traffic" | "control" | { service: string };

/** The one route of all proxied requests, whose real paths the router never sees. */
const PROXIED = "/proxied";

/** The Hono app: control routes for what the proxy keeps for itself, and the rules for everything else. */
export function buildApp(instance: Instance, access: Access, role: Role = "both"): Handler {
  const service = typeof role === "object" ? role.service : undefined;
  const notFound = (c: Ctx): Response => {
    const advice = role === "traffic"
      ? "control routes are on the port given by --control-port"
      : c.req.path === PROXIED
      ? `this is the control port; traffic goes to port ${instance.ports.main}`
      : "there is no such control route; /_chaos/openapi.json lists them";
    return refusalResponse(c, new Refused(404, advice), instance.log);
  };
  const routedBy = (pathFor: (link: Link) => string): Hono<Env> =>
    new Hono<Env>({ getPath: (_, options) => pathFor(options!.env!.link) })
      .notFound(notFound)
      .onError((error, c) => refusalResponse(c, error, instance.log));

  const app = routedBy((link) => {
    const route = service === undefined && !link.connect ? routeOf(link) : PROXIED;
    return route === PROXIED || role !== "control" && interceptedBy(link, instance.proxy) ? PROXIED : route;
  });
  if (role === "control") {
    app.all(PROXIED, (c) => /^\/(_chaos)?$/.test(pathOf(c.env.link.target)) ? c.redirect("/_chaos/") : c.notFound());
  } else app.all(PROXIED, (c) => handle(keepShape(c).env.link, instance.proxy, service));
  if (role === "both" || role === "control") {
    // Many runs never call a control route, and so need not wait for them to load.
    let control: Promise<Hono<Env>> | undefined;
    app.all("/_chaos/*", async (c) => {
      control ??= import("../routes/control.ts")
        .then(({ controlRoutes }) =>
          routedBy(routeOf).route("/_chaos", controlRoutes(instance, access, role === "control"))
        );
      return (await control).fetch(c.req.raw, c.env);
    });
  }
  return app.fetch;
}

/**
 * Decided once, on the raw target, so that no spelling of a path is read one way here and another way upstream. An
 * absolute target is addressed to another host, and so never reaches a control route.
 */
function routeOf({ method, target }: Link): string {
  if (target.startsWith("/_chaos/")) return target.startsWith(VIA_PREFIX) ? PROXIED : pathOf(target);
  return method === "POST" && pathOf(target) === "/reload" ? "/_chaos/reload" : PROXIED;
}
