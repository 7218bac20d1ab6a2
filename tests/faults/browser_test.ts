import assert from "node:assert/strict";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const APP = "http://app.test:3000";
const fromPage = { headers: { origin: APP } };
const preflight = {
  method: "OPTIONS",
  headers: { origin: APP, "access-control-request-method": "PATCH", "access-control-request-headers": "x-key" },
};
const corsOf = ({ headers }) =>
  Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      name.startsWith("access-control-") ? [[name.slice(15), value]] : []
    ),
  );

test("a preflight is not counted, failed or dropped, unless the rule names OPTIONS", async (t) => {
  const routes = {
    "/first": [{ failFirstN: { n: 1 } }],
    "/counted": [{ when: { first: 1 }, latency: 1 }],
    "/limit": [{ rateLimit: { limit: 1, windowMs: "1h" } }],
    "/gone": [{ latency: 1, dropConnection: {} }],
    "OPTIONS /route": ["fail"],
    "/when": [{ when: { method: ["OPTIONS"] }, fail: {} }],
  };
  const p = await t.proxy({ routes });
  const met = async (path, request) => {
    const { status, headers } = await p.send(path, request);
    return `${status} ${headers["x-chaos-faults"] ?? ""}`.trim();
  };
  const paths = Object.keys(routes).map((key) => key.split(" ").at(-1));
  const each = (request) => Promise.all(paths.map((path) => met(path, request)));
  assert.deepEqual(await each(preflight), ["200", "200", "200", "200 latency", "503 fail", "503 fail"]);
  assert.deepEqual(await each(fromPage), ["503 failFirstN", "200 latency", "200", "null", "200", "200"]);
  assert.equal(await met("/gone", { method: "OPTIONS" }), "null");
});

test("a page can read an injected answer, unless the rule has its own say", async (t) => {
  const routes = {
    "/fail": [{ fail: { headers: { "Retry-After": 1 } } }],
    "/limit": [{ rateLimit: { limit: 1, windowMs: "1h" } }],
    "/closed": [{ fail: { cors: false } }],
    "/own": [{ fail: { headers: { "Access-Control-Allow-Origin": "*" } } }],
  };
  const p = await t.proxy({ routes });
  assert.deepEqual(corsOf(await p.send("/limit", fromPage)), {});
  for (const path of ["/fail", "/limit"]) {
    const { "expose-headers": exposed, ...rest } = corsOf(await p.send(path, fromPage));
    assert.deepEqual(rest, { "allow-origin": APP, "allow-credentials": "true" });
    assert.match(exposed, /retry-after.*x-chaos-faults/);
  }
  assert.deepEqual([corsOf(await p.send("/fail")), corsOf(await p.send("/closed", fromPage))], [{}, {}]);
  assert.deepEqual(corsOf(await p.send("/own", fromPage)), { "allow-origin": "*" });
});

test("cors allows credentials, exposes headers, and by default allows what a preflight asks for", async (t) => {
  const p = await t.proxy({
    routes: {
      "/open": [{ cors: { credentials: true, expose: ["etag", "link"] } }],
      "/narrow": [{ cors: { methods: "GET", headers: "a" } }],
    },
  });
  const open = await p.send("/open", preflight);
  assert.deepEqual([open.headers.vary, corsOf(open)], ["Origin", {
    "allow-origin": APP,
    "allow-methods": "GET,POST,PUT,DELETE,OPTIONS,PATCH",
    "allow-headers": "Content-Type,Authorization,x-key",
    "allow-credentials": "true",
    "expose-headers": "etag,link",
  }]);
  assert.deepEqual(corsOf(await p.send("/narrow", preflight)), {
    "allow-origin": "*",
    "allow-methods": "GET",
    "allow-headers": "a",
  });
});

test("rewriteUrls keeps a Refresh on the proxy, and makes Secure cookies usable over http", async (t) => {
  const cookies = ["a=secure; Secure; SameSite=None; Partitioned; HttpOnly", "__Host-b=1; Secure; Path=/"];
  const reply = (res, { headers }) =>
    respond({ refresh: `0; URL='http://${headers.host}/done'`, "set-cookie": cookies }, "")(res);
  const p = await t.proxy({ upstream: { rewriteUrls: true } }, { reply });
  const { headers } = await p.send("/x");
  assert.deepEqual([headers.refresh, headers["set-cookie"]], [`0; URL='${p.url}/done'`, [
    "a=secure; SameSite=Lax; HttpOnly",
    cookies[1],
  ]]);
  assert.deepEqual((await p.send("/x", { headers: { "x-forwarded-proto": "https" } })).headers["set-cookie"], cookies);
});
