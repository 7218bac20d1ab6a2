import assert from "node:assert/strict";
import http from "node:http";
import { range, until } from "../support/clients.ts";
import { trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const kinds = async (p) => (await p.api("verdict")).findings.map(({ kind }) => kind);

test("every way of keeping an answer from the client makes its retry a duplicate write", async (t) => {
  const faults = [
    { dropConnection: { phase: "response" } },
    { fail: { phase: "response" } },
    { hang: { phase: "response" } },
    { stall: { afterBytes: 1, ms: "1h" } },
    { truncate: { bytes: 1 } },
    { corrupt: { mode: "json" } },
    { corrupt: { mode: "noise" } },
  ];
  for (const fault of faults) {
    const p = await t.rules({ when: { first: 1 }, ...fault });
    await p.send("/pay", { json: {}, leaveAfter: fault.hang || fault.stall ? 1000 : undefined });
    await until(() => p.lastEntry());
    await p.send("/pay", { json: {} });
    const { ok, findings } = await p.api("verdict");
    assert.deepEqual(
      [ok, findings.map(({ kind, entries }) => [kind, entries])],
      [false, [["duplicate-write", [1, 2]]]],
      JSON.stringify(fault),
    );
  }
});

test("two equal orders are no finding where the first was answered, only late or delivered twice", async (t) => {
  const p = await t.rules({ latency: { ms: 5, phase: "response" } }, "duplicate");
  await p.statuses(2, "/pay", { json: {} });
  assert.deepEqual(await p.api("verdict"), { ok: true, findings: [], warnings: [] });
});

// The proxy has a process of its own here, so that it could answer one call before the client has written the next.
test("parallel identical calls are not retries, even queued on two connections; taking turns on two is", async (t) => {
  const routes = {
    "/x": [{ fail: { status: 429, headers: { "retry-after": 60 } } }],
    "/orders": [{ when: { first: 1, per: "url" }, truncate: { bytes: 1 } }],
  };
  const p = await t.serve(["--config", t.file("c.json", JSON.stringify({ target: "demo", routes }))]);
  const agents = [2, 1, 1].map((maxSockets) => new http.Agent({ keepAlive: true, maxSockets }));
  t.defer(() => agents.forEach((agent) => agent.destroy()));
  const [pool] = agents;
  await Promise.all(range(12).map(() => p.send("/x?cold")));
  await Promise.all(range(2).map(() => p.send("/", { agent: pool })));
  await Promise.all(range(12).map(() => p.send("/x?queued", { agent: pool })));
  await Promise.all(range(2).map(() => p.send("/orders", { json: {}, agent: pool })));
  assert.deepEqual((await p.api("verdict")).findings, []);

  for (const i of range(2)) await p.send("/x?turns", { agent: agents[1 + i] });
  assert.deepEqual(await kinds(p), ["ignored-retry-after"]);
});

test("a client that gives up on a slow upstream, or stops a paced stream, has lost no answer to a fault", async (t) => {
  const events = trickle({ "content-type": "text/event-stream" }, ["data: 1\n\n".repeat(999)]);
  const p = await t.proxy({ global: [{ latency: 1 }, { sse: { delayMs: 20 } }] }, {
    reply: (res, { url }) => url === "/sse" && events(res),
  });
  for (const path of ["/slow", "/sse"]) await p.statuses(2, path, { json: {}, leaveAfter: 400 });
  await until(async () => (await p.entries()).length === 4);
  assert.deepEqual(await kinds(p), []);
});

test("clients that a rate limit tells apart are not each other's retries", async (t) => {
  const p = await t.rules({ rateLimit: { limit: 1, windowMs: "1m", key: "x-user" } });
  for (const user of "aab") await p.send("/x", { headers: { "x-user": user } });
  assert.deepEqual(await kinds(p), []);
});

test("warnings name the rules that never fired, and an empty journal", async (t) => {
  const p = await t.proxy({
    global: [{ name: "rare", failNth: { n: 9 } }, { enabled: false, fail: {} }],
    routes: { "/typo": ["fail"] },
  });
  assert.match((await p.api("verdict")).warnings[0], /journal is empty/);
  await p.send("/x");
  assert.deepEqual([(await p.api("verdict")).warnings.map((text) => text.split(" never")[0]), await kinds(p)], [[
    "rare",
    'routes["/typo"][0]',
  ], []]);
});
