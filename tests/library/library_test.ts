import assert from "node:assert/strict";
import { Hono } from "hono";
import { connect, ControlError, VerdictError } from "../../src/client.ts";
import * as library from "../../src/mod.ts";
import { test } from "../support/world.ts";

const { answer, ConfigError, createApp, defineFault, loadConfig, registerMiddleware, startServer, z } = library;

test("the public names are these", () => {
  const names = [
    "ConfigError",
    "Cut",
    "answer",
    "createApp",
    "defineFault",
    "loadConfig",
    "registerMiddleware",
    "startServer",
    "z",
  ];
  assert.deepEqual(Object.keys(library), names);
});

test("a loaded config starts a server, which reloads, and several run side by side", async (t) => {
  const config = loadConfig(t.file("c.yaml", "target: demo\nport: 0\nglobal: [fail]"));
  await using first = await startServer(config);
  await using second = await startServer(config);
  const { ok, version } = await first.reloadConfig({
    target: "demo",
    global: [{ bodyTransform: { response: { transform: () => [version] } } }],
  });
  assert.deepEqual([ok, await (await fetch(first.url)).json()], [true, [2]]);
  assert.deepEqual([await (await fetch(second.url)).text(), second.getRuntimeVersion()], ["Failed by chaos-proxy", 1]);
  const refused = await first.reloadConfig({});
  assert.deepEqual([refused.ok, refused.statusCode, refused.version, refused.issues[0].path], [
    false,
    400,
    2,
    "target",
  ]);
  await assert.rejects(startServer({ target: "demo", global: ["latency"] }), ConfigError);
  await assert.rejects(startServer(config, { host: "0.0.0.0" }), /token/);
});

test("a registered middleware can answer, or edit what comes back", async (t) => {
  registerMiddleware("stamp", ({ Label }) => async (ctx, next) => {
    ctx.set("x-stamp", Label);
    if (ctx.path === "/own") return void Object.assign(ctx, { status: 418, body: { own: true } });
    ctx.headers["x-added"] = "1";
    await next();
    if (ctx.body) ctx.body.stamped = ctx.status;
  });
  const p = await t.library({ global: [{ stamp: { Label: "mine" } }] });
  const [own, edited, binary] = [await p.send("/own"), await p.send("/x"), await p.send("/bytes?n=9")];
  assert.deepEqual([own.status, own.json, own.headers["x-stamp"]], [418, { own: true }, "mine"]);
  assert.deepEqual([edited.json.stamped, p.up.seen[0].headers["x-added"], binary.text], [200, "1", "012345678"]);
  assert.throws(() => registerMiddleware("fail_nth", () => () => {}), /failNth/);
});

test("a defined fault is validated, spelt, journalled and described like a built-in one", async (t) => {
  defineFault({
    name: "teapot",
    description: "Answers 418.",
    options: z.object({ brewMinutes: z.int().min(1) }),
    explain: ({ brewMinutes }) => `brews for ${brewMinutes} minutes`,
    create: ({ brewMinutes }) => (ctx) => (ctx.fire("brewed"), answer(418, { brewMinutes })),
  });
  const p = await t.library({ global: [{ Teapot: { brew_minutes: "3" } }] });
  assert.deepEqual([(await p.send("/x")).json, (await p.api("stats")).rules[0].sentence], [
    { brewMinutes: 3 },
    "Brews for 3 minutes.",
  ]);
  assert.match((await p.reload({ global: [{ teapot: { brewMinutes: 0 } }] })).json.error, /brewMinutes.*received 0/);
  assert.equal((await p.api("faults")).faults.at(-1).name, "teapot");
});

test("createApp is a fetch handler that mounts under a path", async (t) => {
  const up = await t.upstream();
  const app = createApp({ target: up.url, global: [{ failNth: { n: 2 } }] });
  t.defer(app.close);
  const host = new Hono().all("/api/*", (c) => app(new Request(c.req.url.replace("/api", ""), c.req.raw)));
  assert.deepEqual(await (await host.request("/api/x", { method: "POST", body: "hi" })).json(), {
    method: "POST",
    url: "/x",
  });
  assert.deepEqual([(await app.fetch(new Request("http://localhost/x"))).status, `${up.seen[0].body}`], [500, "hi"]);
  assert.equal((await (await host.request("/api/_chaos/journal")).json()).entries.length, 2);
  assert.throws(() => createApp({}), ConfigError);
});

test("the client makes a lane, grades it, and removes it", async (t) => {
  const p = await t.library({ target: "demo" }, { token: "secret" });
  const chaos = connect(`${p.url}/`, { token: "secret" });
  {
    await using lane = await chaos.lane({ global: [{ when: { first: 1 }, dropConnection: { phase: "response" } }] });
    await lane.assertVerdict();
    await assert.rejects(lane.assertVerdict({ strict: true }), /never fired/);
    await p.statuses(2, "/orders", { json: {}, headers: lane.headers });
    await assert.rejects(
      lane.assertVerdict(),
      (error) => error instanceof VerdictError && /duplicate-write/.test(error.message),
    );
    assert.deepEqual([(await lane.journal({ faulted: true })).entries.length, (await lane.stats()).requests], [1, 2]);
    await lane.clearJournal();
    await assert.rejects(
      lane.reload("global: [latncy]"),
      (error) => error instanceof ControlError && error.issues[0].line === 1,
    );
    await assert.rejects(lane.reload({}, { ifVersion: 9 }), { status: 412 });
    await assert.rejects(lane.reload({ global: [{ bodyTransform: { response: (body) => body } }] }), /--allow-scripts/);
  }
  assert.deepEqual((await p.send("/_chaos/lanes", { headers: { authorization: "Bearer secret" } })).json.lanes, []);
  await assert.rejects(connect(p.url).config(), { status: 401 });
});
