import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { ROUTES } from "../../routes/list.ts";
import { operations } from "../../routes/openapi.ts";
import { send } from "../support/clients.ts";
import { test } from "../support/world.ts";

const token = "a-test-token";
const auth = { authorization: `Bearer ${token}` };
const routes = operations(ROUTES).map(({ method, path }) => [method, path.replace(/\{\w+\}/, "1")]);

test("with a token, every control route but health needs it, and traffic does not", async (t) => {
  const p = await t.proxy({}, { token });
  for (const [method, path] of routes) {
    for (const headers of [{}, { authorization: `Bearer ${token}x` }, { authorization: token }]) {
      assert.equal((await p.send(path, { method, headers })).status, path.endsWith("health") ? 200 : 401, path);
    }
  }
  assert.equal((await p.lane("a", {}, { ...auth, origin: "http://site.test" })).status, 200);
  await p.send("/_chaos/via/a/x", { headers: { authorization: "Bearer the-app's" } });
  assert.equal(p.up.seen[0].headers.authorization, "Bearer the-app's");
});

test("with no token, another site's page gets 403 on every control route", async (t) => {
  const p = await t.proxy();
  const strangers = [{ origin: "null" }, { origin: "http://127.0.0.1:1" }, {
    host: "site.test",
    origin: "http://site.test",
  }, { host: "localhost.site.test" }];
  for (const [method, path] of routes) {
    for (const headers of strangers) assert.equal((await p.send(path, { method, headers })).status, 403, path);
  }
  for (
    const headers of [{ origin: p.url }, { host: `[::1]:${p.port}` }, {
      host: "localhost:8080",
      origin: "http://localhost:8080",
    }]
  ) {
    assert.equal((await p.reload({}, headers)).status, 200);
  }
});

test("with a token, a config sent over HTTP may reach only what the operator named", async (t) => {
  const [allowed, other] = [await t.upstream(), await t.upstream()];
  const p = await t.proxy({ upstream: { insecure: true } }, { token, allowedTargets: [`${allowed.url}/`] });
  const refused = [
    { target: other.url },
    { global: [{ forward: other.url }] },
    { routes: { "/x": [{ enabled: false, forward: other.url }] } },
    { otel: { serviceName: "s", endpoint: other.url } },
    { upstream: { preserveHost: true } },
    { global: [{ headerTransform: { request: { set: { HOST: "inner.test" } } } }] },
  ];
  for (const config of refused) {
    assert.deepEqual(
      [(await p.reload(config, auth)).status, (await p.lane("a", config, auth)).status],
      [400, 400],
      JSON.stringify(config),
    );
  }
  for (const config of [{ target: `${allowed.url}/v2` }, { upstream: { insecure: true } }]) {
    assert.equal((await p.reload(config, auth)).status, 200);
  }
});

test("over HTTP only the file's own scripts run, and validate and check evaluate none", async (t) => {
  const own = "(b) => ({ own: true })";
  const foreign = `(process.getBuiltinModule("node:fs").writeFileSync(${
    JSON.stringify(`${t.dir}/ran`)
  }, ""), (b) => b)`;
  const scripted = (response) => ({ target: "demo", global: [{ bodyTransform: { response } }] });
  const p = await t.proxy(scripted(own));
  for (
    const reply of [
      await p.reload(scripted(foreign)),
      await p.lane("a", scripted(foreign)),
      await p.reload(scripted(`${own} `)),
    ]
  ) {
    assert.match(reply.json.error, /--allow-scripts/);
  }
  assert.equal((await p.lane("a", scripted(own))).status, 200);

  const open = await t.proxy({}, { allowScripts: true });
  assert.equal((await open.send("/_chaos/validate", { json: scripted(foreign) })).status, 200);
  assert.equal((await t.cli(["check", t.file("c.json", JSON.stringify(scripted(foreign)))])).code, 0);
  assert.ok(!existsSync(`${t.dir}/ran`));
  assert.deepEqual([(await open.reload(scripted(foreign))).status, existsSync(`${t.dir}/ran`)], [200, true]);
});

test("a restore is guarded like a reload", async (t) => {
  const p = await t.library({ global: [{ bodyTransform: { response: "(b) => b" } }] });
  await p.server.reloadConfig({ target: p.up.url });
  assert.match((await p.send("/_chaos/versions/1/restore", { method: "POST" })).json.error, /--allow-scripts/);
});

test("a control port takes every control route off the traffic port", async (t) => {
  const p = await t.library({}, { controlPort: 0 });
  const control = new URL(p.server.controlUrl).port;
  for (const [method, path] of routes) assert.equal((await p.send(path, { method })).status, 404, path);
  const { url } = (await send(control, "/_chaos/lanes/a", { method: "PUT", json: {} })).json;
  assert.deepEqual([url, (await p.send("/_chaos/via/a/x")).status], [`${p.url}/_chaos/via/a`, 200]);
  assert.deepEqual([(await send(control, "/x")).status, p.up.seen.length], [404, 1]);
});

test("the control port leads to the dashboard from / and from /_chaos", async (t) => {
  const { server } = await t.library({}, { controlPort: 0 });
  for (const path of ["/", "/_chaos", "/_chaos?x"]) {
    const response = await fetch(server.controlUrl + path, { redirect: "manual" });
    assert.deepEqual([response.status, response.headers.get("location"), await response.text()], [302, "/_chaos/", ""]);
  }
});
