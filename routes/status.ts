import * as api from "../src/base/api.ts";
import { approximatedFaults } from "../src/rules/config/warnings.ts";
import { reason } from "../src/base/reason.ts";
import { Refused } from "../src/net/http/refused.ts";
import { onPort } from "../src/net/http/target.ts";
import type { Instance } from "../src/instance.ts";
import { type Env, json, type Route, route } from "./route.ts";
import { redactUrl } from "../src/base/redact/redact.ts";
import { serviceUrl } from "../src/base/shared/tcp_url.ts";

export const statusRoutes: Route[] = [
  route({
    method: "GET",
    path: "/health",
    summary: "This instance's state; it needs no token",
    gives: json(api.health),
    // The status stays 200 while the store is down: traffic goes on, and a restart would only lose the last known rules.
    handle: (c, instance) => c.json(healthOf(instance, c.var)),
  }),
  route({
    method: "GET",
    path: "/ca.pem",
    summary: "The certificate of the CA that clients have to trust",
    gives: { "application/x-pem-file": null },
    async handle(c, { certificates, listener }) {
      if (listener === "edge") throw new Refused(404, "the edge listener ends no TLS, and so has no CA");
      const pem = await certificates.ca().catch((error) => Promise.reject(new Refused(503, reason(error))));
      return c.body(pem, 200, { "content-type": "application/x-pem-file" });
    },
  }),
  route({
    method: "GET",
    path: "/metrics",
    summary: "This instance's Prometheus metrics",
    gives: { "text/plain": null },
    handle(c, { metrics, lanes }) {
      const text = metrics.text({ version: lanes.default.info.version, lanes: lanes.list().length });
      return c.body(text, 200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" });
    },
  }),
];

export function servicesOf({ lanes, ports }: Instance, proxyUrl: string): api.Health["services"] {
  return Object.entries(lanes.default.config.services ?? {}).map(([name, { host = null, target }]) => {
    const port = host === null && ports.services.get(name)?.port;
    return { name, host, url: port ? redactUrl(serviceUrl(target, onPort(proxyUrl, port))) : null };
  });
}

function healthOf(instance: Instance, { proxyUrl, isTrusted }: Env["Variables"]): api.Health {
  const { id, lanes, store, listener, problems, proxy: { notices } } = instance;
  const isDown = (lanes.trouble ?? store.trouble) !== undefined;
  return {
    ok: !isDown && lanes.rejected.size === 0,
    version: lanes.default.info.version,
    instance: id,
    listener,
    store: isDown ? "down" : store.kind,
    proxyUrl,
    // A rule's name or route may be a secret.
    approximated: approximatedFaults(lanes.default.config, listener)
      .map((fault) => isTrusted ? fault : { ...fault, rule: "" }),
    // Anyone may ask, so the causes, which can quote a config or name a server, are left to the log.
    problems: [
      ...isDown ? ["the store is down: rules may be outdated, counts are local, and changes are refused"] : [],
      ...lanes.rejected.size > 0 ? ["a stored config is unreadable or not allowed on this instance; see its log"] : [],
      ...problems,
    ],
    services: isTrusted ? servicesOf(instance, proxyUrl) : [],
    notices: isTrusted ? notices.recent : [],
  };
}
