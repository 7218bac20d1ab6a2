import assert from "node:assert/strict";
import { consoleLog } from "../../src/base/log.ts";
import { allOf } from "../../src/rules/conditions/list.ts";
import { readConfigValue } from "../../src/rules/config/read.ts";
import { Instance } from "../../src/instance.ts";
import { launch } from "../../src/server.ts";
import { send } from "../support/clients.ts";
import { test } from "../support/world.ts";

test("an observer hears of each exchange's start, faults, head and end, under one id", async (t) => {
  const instance = new Instance({ listener: "socket", log: consoleLog() });
  const heard = new Map();
  instance.observers.push({
    onStart: ({ id, request }) => heard.set(id, [`${request.scheme}://${request.authority}${request.url}`]),
    onFault: ({ id }, { fault }) => heard.get(id).push(fault),
    onHead: ({ id }, { status }) => heard.get(id).push(status),
    onEnd: ({ id }, { outcome }) => heard.get(id).push(outcome),
  });
  const routes = { "/users": [{ latency: 1, slice: { bytes: 9 } }], "/gone": ["dropConnection"] };
  const options = { source: "library", access: { loopback: true }, port: 0 };
  const server = await launch(instance, readConfigValue({ target: "demo", routes }), options);
  t.defer(() => server.stop().then(() => instance.close()));
  await send(server.port, "/users", { headers: { host: "shop.test" } });
  await send(server.port, "http://pay.test:81/gone", { headers: { host: "shop.test" } });
  await send(server.port, "http://pay.test/_chaos/health");
  assert.deepEqual([...heard.values()], [
    ["http://shop.test/users", "latency", 200, "slice", "forwarded"],
    ["http://pay.test:81/gone", "dropConnection", "dropped"],
    ["http://pay.test/_chaos/health", 404, "forwarded"],
  ]);
});

test("a condition may answer later, and those after it wait for it", async () => {
  const asked = [];
  const says = (answer) => () => (asked.push(answer), answer);
  assert.equal(allOf([says(true), says(true)])(), true);
  assert.equal(await allOf([says(Promise.resolve(true)), says(false)])(), false);
  asked.length = 0;
  assert.deepEqual([await allOf([says(Promise.resolve(false)), says(true)])(), asked.length], [false, 1]);
});

test("reloads from the library are counted like any others", async (t) => {
  const p = await t.library();
  await p.server.reloadConfig({ target: "demo" });
  await p.server.reloadConfig({ target: 7 });
  await p.reload({});
  assert.match((await p.send("/_chaos/metrics")).text, /result="ok"} 2\n.*result="refused"} 1\n/);
});

test("with a token, the collector's Host takes the same privilege as the upstream's", async (t) => {
  const p = await t.library({}, { token: "t" });
  const otel = { serviceName: "s", endpoint: p.up.url, headers: { HOST: "elsewhere.test" } };
  const { status, json } = await p.reload({ otel }, { authorization: "Bearer t" });
  assert.deepEqual([status, json.issues[0].path], [400, "otel.headers.HOST"]);
});
