import assert from "node:assert/strict";
import { send } from "../support/clients.ts";
import { test } from "../support/world.ts";

async function withPorts(t, config = {}) {
  const [users, mail] = [await t.upstream(), await t.upstream()];
  const services = { users: users.url, mail: { target: `${mail.url}/v2` } };
  const p = await t.proxy({ target: undefined, services, ...config }, { up: users });
  const ports = Object.fromEntries((await p.api("health")).services.map(({ name, url }) => [name, new URL(url).port]));
  return { p, users, mail, services, to: (name, path, options) => send(ports[name], path, options) };
}

test("each service has a port of its own, on which no path is reserved", async (t) => {
  const { p, users, mail, to } = await withPorts(t);
  const paths = ["/reload", "/_chaos/reload", "/_chaos/via/a/x"];
  for (const path of paths) assert.equal((await to("users", path, { json: {} })).status, 200);
  await to("mail", "/send");
  assert.deepEqual([users.seen.map(({ url }) => url), mail.seen.map(({ url }) => url)], [paths, ["/v2/send"]]);
  const { service, host, intercepted } = await p.lastEntry();
  assert.deepEqual([service, host, intercepted], ["mail", `127.0.0.1:${mail.port}`, false]);
  const stray = await p.send("/x");
  assert.deepEqual([stray.status, stray.headers["x-chaos-error"]], [404, "no-service"]);
  assert.match(stray.text, /no target.*users, mail/);
});

test("rules and lanes tell services apart, and so do counts for each URL", async (t) => {
  const global = [
    { when: { service: "mail", method: "PUT" }, fail: { status: 418 } },
    { when: { first: 1, per: "url" }, fail: { status: 503 } },
  ];
  const { p, to } = await withPorts(t, { global });
  const statuses = async (...calls) => {
    const all = [];
    for (const [name, options] of calls) all.push((await to(name, "/x", options)).status);
    return all;
  };
  assert.deepEqual(await statuses(["users"], ["mail"], ["mail"], ["mail", { method: "PUT" }]), [503, 503, 200, 418]);
  const made = await p.lane("a", { global: [{ when: { service: ["users", "mial"] }, fail: { status: 500 } }] });
  assert.match(made.json.warnings[0], /never holds: unknown service "mial". Did you mean "mail"/);
  const inLane = { headers: { "x-chaos-lane": "a" } };
  assert.deepEqual(await statuses(["users", inLane], ["mail", inLane]), [500, 200]);
  assert.match((await p.lane("b", { services: { x: "demo" } })).json.error, /lanes share the default rules' services/);
});

test("the same write to two services is two calls, and a finding names its service", async (t) => {
  const up = await t.upstream();
  const services = { users: `${up.url}/users`, mail: `${up.url}/mail` };
  const { p, to } = await withPorts(t, {
    services,
    global: [{ when: { first: 1 }, dropConnection: { phase: "response" } }],
  });
  await to("mail", "/x", { json: {} });
  await to("users", "/x", { json: {} });
  assert.deepEqual((await p.api("verdict")).findings, []);
  await to("mail", "/x", { json: {} });
  const [{ service, message }] = (await p.api("verdict")).findings;
  assert.deepEqual([service, message.split(" reached")[0]], ["mail", "mail POST /x"]);
});

test("a reload moves a service's target, and says what only a restart can do", async (t) => {
  const { p, mail, services, to } = await withPorts(t);
  const reload = async (services) => (await p.reload({ target: undefined, services })).json.warnings;
  assert.deepEqual(await reload({ ...services, users: mail.url }), []);
  await to("users", "/moved");
  assert.equal(mail.seen[0].url, "/moved");
  const warnings = await reload({ users: { target: mail.url, port: 9 }, added: "demo" });
  assert.match(warnings.join("\n"), /users stays on port.*\n.*added has no port until a restart\n.*mail answers 404/);
  assert.equal((await to("mail", "/x")).status, 404);
});

test("a service's own upstream options replace the shared ones", async (t) => {
  const up = await t.upstream();
  const services = { users: up.url, mail: { target: up.url, upstream: { preserveHost: true } } };
  const { to } = await withPorts(t, { services, upstream: { forwardedHeaders: true } });
  for (const name of ["users", "mail"]) await to(name, "/x", { headers: { host: "mine.test" } });
  assert.deepEqual(up.seen.map(({ headers }) => [headers.host, headers["x-forwarded-host"]]), [
    [`127.0.0.1:${up.port}`, "mine.test"],
    ["mine.test", undefined],
  ]);
});

test("workers share a service's free port", async (t) => {
  const up = await t.upstream();
  t.file("chaos.yaml", JSON.stringify({ services: { users: up.url } }));
  const p = await t.serve(["--workers", "2"]);
  const [, port] = /service users: http:\S+:(\d+) ->/.exec(p.run.stdout);
  const ports = new Map();
  for (let i = 0; i < 200 && ports.size < 2; i++) {
    const { instance, services } = await p.api("health");
    ports.set(instance, new URL(services[0].url).port);
  }
  assert.deepEqual([[...ports.values()], (await send(port, "/x")).status], [[port, port], 200]);
});
