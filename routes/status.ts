import { Hono } from "hono";
import type { Health } from "../src/api.ts";
import type { Instance } from "../src/instance.ts";
import type { Env } from "./support.ts";

export function statusRoutes(instance: Instance): Hono<Env> {
  const app = new Hono<Env>();
  const { rules, store } = instance;

  // The status stays 200 while the store is down: traffic goes on, and a restart would only lose the last known rules.
  app.get("/health", (c) => {
    const isDown = (rules.trouble ?? store.trouble) !== undefined;
    // Anyone may ask, so the causes, which can quote a config or name a server, are left to the log.
    const problems = [
      ...isDown ? ["the store is down: rules may be outdated, counts are local, and changes are refused"] : [],
      ...rules.refusals.size > 0 ? ["a stored config is unreadable or not allowed on this instance; see its log"] : [],
      ...instance.problems,
    ];
    return c.json(
      {
        ok: !isDown && rules.refusals.size === 0,
        version: rules.current.head.version,
        instance: instance.id,
        listener: instance.listener,
        store: isDown ? "down" : store.kind,
        proxyUrl: c.get("proxyUrl"),
        approximated: instance.approximated(rules.current.rules.rules),
        problems,
      } satisfies Health,
    );
  });

  app.get("/metrics", (c) => {
    const text = instance.metrics.text({ version: rules.current.head.version, lanes: rules.lanes().length });
    return c.body(text, 200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" });
  });

  return app;
}
