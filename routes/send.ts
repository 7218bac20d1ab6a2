// Requests that a person has the proxy send through its own rules.
import * as z from "zod";
import * as api from "../src/base/api.ts";
import { HEADER_NAME, HeaderList } from "../src/net/http/header_list.ts";
import type { Reply } from "../src/net/http/message.ts";
import { Refused } from "../src/net/http/refused.ts";
import { parseSite } from "../src/net/http/site.ts";
import type { Instance } from "../src/instance.ts";
import type { TrafficRecord } from "../src/engine/journal/record.ts";
import { ManualLink, type ManualRequest } from "../src/net/listeners/manual_link.ts";
import { Exchange } from "../src/engine/proxy/exchange.ts";
import { handle } from "../src/engine/proxy/handle.ts";
import { show, unknownName } from "../src/rules/schema/issue.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import { recordOf } from "./journal.ts";
import { laneQuery, snapshotOf } from "./lane_id.ts";
import { type Ctx, json, type Route, route } from "./route.ts";
import { readJson } from "./upload.ts";
import { TCP } from "../src/base/shared/tcp_url.ts";

/** These requests have no client to give up on them, so a hang or an endless stream needs this limit. */
const PATIENCE_SECONDS = 30;

const testRequest = z.strictObject({
  method: z.string().regex(HEADER_NAME, "expected a method, such as GET").default("GET"),
  path: z.string("expected a path").regex(/^\//, "expected a path that starts with /").describe("With its query"),
  service: z.string().optional().describe("By default, the config's `target`"),
});

export const sendRoutes: Route[] = [
  route({
    method: "POST",
    path: "/send",
    summary: "Send a request with no body through the rules; it is not judged",
    query: laneQuery,
    body: testRequest,
    gives: json(api.done),
    async handle(c, instance, { lane }) {
      const { method, path, service } = await readJson(c, testRequest);
      const { scheme, host, intercepted } = destinationOf(service, c.get("proxyUrl"), instance);
      // As a browser would write it.
      const url = path.replace(/#.*/s, "").toWellFormed().replace(/[^!-~]+/g, encodeURIComponent);
      const headers = [
        "Host",
        host,
        "Accept",
        "*/*",
        ...method === "GET" || method === "HEAD" ? [] : ["Content-Length", "0"],
      ];
      const request = { method, url, scheme, host, intercepted, service: service ?? null, protocol: null };
      return await send(c, instance, lane, { ...request, requestHeaders: headers }, null);
    },
  }),
  route({
    method: "POST",
    path: "/journal/{id}/resend",
    summary: "Send an entry's request again, credentials and body included; it is not judged",
    params: { id: z.int() },
    query: laneQuery,
    gives: json(api.done),
    async handle(c, instance, { lane = DEFAULT_LANE }) {
      const stored = await recordOf(c, instance, lane);
      if (stored.protocol === TCP) throw cannotResend("the bytes of a TCP service are not kept");
      const record = instance.store.kind === "memory" ? stored : instance.originals.of(stored);
      if (!record) throw cannotResend("a shared journal has neither its credentials nor its body");
      if (record.socket) throw cannotResend("it is an upgrade");
      if (record.responseHeaders.includes("unknown-lane")) throw cannotResend("it was for a lane that does not exist");
      return await send(c, instance, lane || undefined, record, bodyOf(record));
    },
  }),
];

function cannotResend(why: string): Refused {
  return new Refused(409, `this request cannot be sent again: ${why}`);
}

function bodyOf({ bodyHash, requestBytes, requestFlow, requestHeaders }: TrafficRecord): Uint8Array | null {
  if (new HeaderList(requestHeaders).has("trailer")) throw cannotResend("its trailers were not kept");
  if (bodyHash === null) throw cannotResend("its body was not read to its end");
  if (requestBytes === 0) return null;
  if (requestFlow?.kept !== requestBytes) {
    throw cannotResend(`its body of ${requestBytes} bytes was not kept whole; raise capture.bodyBytes for later ones`);
  }
  const body = requestFlow.read();
  if (!body) throw cannotResend("newer bodies have taken the place of its own");
  return body;
}

function destinationOf(
  name: string | undefined,
  proxyUrl: string,
  { lanes }: Instance,
): { scheme: string; host: string; intercepted: boolean } {
  const services = lanes.default.config.services ?? {};
  if (name !== undefined && !Object.hasOwn(services, name)) {
    throw new Refused(400, unknownName("service", name, Object.keys(services)));
  }
  const host = name === undefined ? undefined : services[name].host;
  // A service does not say its scheme, so its port has to.
  if (host !== undefined) return { scheme: /:(?!8?443$)\d+$/.test(host) ? "http" : "https", host, intercepted: true };
  const [scheme, own] = proxyUrl.split("://");
  return { scheme, host: own, intercepted: false };
}

type Sent = Pick<
  TrafficRecord,
  "method" | "url" | "scheme" | "host" | "intercepted" | "service" | "protocol" | "requestHeaders"
>;

/** It answers once the request is under way. What becomes of that is in `open`, and then in the journal. */
async function send(
  c: Ctx,
  instance: Instance,
  lane: string | undefined,
  sent: Sent,
  body: ManualRequest["body"],
): Promise<Response> {
  const { method, url, scheme, host, intercepted, service, protocol } = sent;
  snapshotOf(instance, lane);
  if (service !== null && instance.tcp.has(service)) {
    throw new Refused(400, `${service} is a TCP service, and the proxy can send only HTTP; use its own client`);
  }
  if (service === null && url.startsWith("/_chaos/")) throw new Refused(400, "no rule touches a path under /_chaos/");
  // Any other host would be passed on with no rule and no record.
  const site = intercepted && parseSite(scheme, host!);
  if (intercepted && !(site && instance.lanes.default.services.at(site))) {
    throw new Refused(409, `${show(host)} is not one host that is intercepted`);
  }
  const headers = new HeaderList(sent.requestHeaders);
  if (lane !== undefined) headers.set("x-chaos-lane", lane);
  const connect = intercepted ? { authority: host!, credentials: undefined } : undefined;
  const link = new ManualLink({
    method,
    target: url,
    headers: headers.raw,
    scheme,
    protocol,
    ip: c.env.link.ip,
    connect,
    body,
  });
  const handled = handle(link, instance.proxy, intercepted ? undefined : service ?? undefined);
  const started = await Promise.race([link.started, handled.then(() => link.started)]);
  if (!(started instanceof Exchange)) {
    const text = new TextDecoder().decode((started as Reply).body as Uint8Array);
    throw new Refused(409, text.replace(/^chaos-edge: |\n$/g, ""));
  }
  leaveInTime(started, instance.stopping);
  return c.json({ ok: true });
}

function leaveInTime(exchange: Exchange, stopping: AbortSignal): void {
  const leave = (): void => exchange.end("left");
  let seconds = 0;
  const timer = setInterval(() => !exchange.pause && ++seconds === PATIENCE_SECONDS && leave(), 1000);
  stopping.addEventListener("abort", leave);
  exchange.onEnd(() => {
    clearInterval(timer);
    stopping.removeEventListener("abort", leave);
  });
}
