import assert from "node:assert/strict";
import http from "node:http";
import { connect as connectClient } from "../../src/client.ts";
import { connect, flood, range, until } from "../support/clients.ts";
import { trickle } from "../support/upstreams.ts";
import { fakeClock, test } from "../support/world.ts";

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

test("an injected 200 whose body is only an error is a failure, and one with a result is not", async (t) => {
  const errors = [{ message: "no" }];
  const failures = [{ errors }, { data: { pay: null }, errors }, [{ result: 1 }, { error: {} }], '{"error":"no"}'];
  const results = [{ data: { pay: 1, tip: null }, errors }, { errors: [] }, { result: 1, error: null }, "error", [
    null,
  ]];
  const p = await t.proxy();
  for (const [i, body] of [...failures, ...results].entries()) {
    await p.lane(i, { global: [{ when: { first: 1 }, fail: { status: 200, phase: "response", body } }] });
    await p.statuses(2, `/_chaos/via/${i}/graphql`, { json: { query: "mutation Pay { pay }" } });
    const found = (await p.api(`verdict?lane=${i}`)).findings.map(({ kind }) => kind);
    assert.deepEqual(found, i < failures.length ? ["duplicate-write"] : [], JSON.stringify(body));
  }
  await p.reload({ global: [{ when: { first: 1 }, fail: { status: 200, body: { errors } } }] });
  await p.statuses(2, "/graphql", { json: { query: "mutation Pay { pay }" } });
  assert.deepEqual(await kinds(p), [], "the first attempt never reached the upstream");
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

test("an answer is lost to a slow or broken upstream too, but not by stopping a paced stream", async (t) => {
  const replies = {
    "/sse": trickle({ "content-type": "text/event-stream" }, ["data: 1\n\n".repeat(999)]),
    "/slow": () => {},
    "/slow-body": trickle({}, ["{"], { open: true }),
    "/broken": (res) => res.destroy(),
    "/broken-body": (res) => res.write("{", () => res.destroy()),
  };
  const p = await t.proxy({ global: [{ sse: { delayMs: 20 } }] }, { reply: (res, { url }) => replies[url](res) });
  await Promise.all(Object.keys(replies).map((path) => p.statuses(2, path, { json: {}, leaveAfter: 1000 })));
  await until(async () => (await p.entries()).length === 10);
  const found = (await p.api("verdict")).findings.map(({ kind, message }) => `${kind} ${message.split(" ")[1]}`);
  assert.deepEqual(
    found.sort(),
    ["/broken", "/broken-body", "/slow", "/slow-body"].map((path) => `duplicate-write ${path}`),
  );
});

const LOSE_FIRST = { when: { first: 1 }, dropConnection: { phase: "response" } };

test("a finding outlasts the journal's entries and a reload, and goes when the journal is cleared", async (t) => {
  const p = await t.proxy({ target: "demo", global: [LOSE_FIRST] });
  await p.statuses(2, "/orders", { json: {} });
  await p.reload({ target: "demo" });
  await flood(t, p.port, 11_000);
  const { findings: [found], warnings } = await p.api("verdict");
  assert.deepEqual([found.kind, found.count, found.entries, warnings], ["duplicate-write", 1, [1, 2], []]);
  assert.match(found.fix, /^Make one idempotency key/);
  await p.send("/_chaos/journal", { method: "DELETE" });
  assert.deepEqual(await kinds(p), []);
});

test("a lane takes the default's verdict key unless it has its own, and a waiver also covers what came before", async (t) => {
  const p = await t.proxy({ verdict: { reads: "POST /pay" } });
  await p.lane("follows", { global: [LOSE_FIRST] });
  await p.lane("own", { global: [LOSE_FIRST], verdict: {} });
  const found = async (lane) => (await p.api(`verdict?lane=${lane}`)).findings.length;
  for (const lane of ["follows", "own"]) {
    await p.statuses(2, `/_chaos/via/${lane}/pay`, { json: { query: "mutation Pay { pay }" } });
  }
  assert.deepEqual([await found("follows"), await found("own")], [0, 1]);
  for (
    const [waiver, left] of [[{ kind: "no-backoff" }, 1], [{ route: "/pay", operation: "Cart" }, 1], [{
      operation: "P*",
    }, 0]]
  ) {
    await p.lane("own", { verdict: { ignore: [waiver] } });
    assert.equal(await found("own"), left, JSON.stringify(waiver));
  }
});

test("a client that is still waiting has no timeout, and one that follows a paced stream is not blamed", async (t) => {
  const routes = { "/ever": ["hang"], "/events": [{ sse: { delayMs: 20 } }] };
  const p = await t.proxy({ target: "demo", verdict: { expect: { timeoutMs: 500 } }, routes });
  await p.send("/events?count=40&gapMs=0");
  assert.deepEqual(await kinds(p), []);
  const wire = await connect(t, p.port);
  wire.write("GET /ever HTTP/1.1\r\nhost: h\r\n\r\n");
  assert.match(
    (await until(async () => (await p.api("verdict")).findings[0])).message,
    /^GET \/ever .* still waiting$/,
  );
  wire.socket.destroy();
  await until(async () => (await p.api("verdict")).findings[0].entries.length === 1);
});

test("what could not be judged, and traffic that tested nothing, are warned of", async (t) => {
  const p = await t.rules(LOSE_FIRST);
  await p.statuses(2, "/pay", { json: { padding: "x".repeat(2 ** 20), idempotency_key: "a" } });
  const { findings, warnings } = await p.api("verdict");
  assert.deepEqual([findings, warnings.length], [[], 1]);
  assert.match(warnings[0], /^1 failed request went unjudged/);
  const dead = await t.proxy();
  await dead.up.stop();
  await dead.send("/x");
  assert.match((await dead.api("verdict")).warnings[0], /nothing was tested/);
});

test("reset lets the same test meet the same faults again, in the same version", async (t) => {
  const clock = fakeClock();
  const routes = {
    "/first": [LOSE_FIRST],
    "/draws": [{ failRandomly: { rate: 0.5 } }],
    "/own-seed": [{ failRandomly: { rate: 0.5, seed: 3 } }],
    "/limit": [{ rateLimit: { limit: 2, windowMs: "1h" } }],
    "/window": [{ when: { forMs: "1s" }, fail: {} }],
    "/script": [{ bodyTransform: { response: (body) => ({ ...body, ran: true }) } }],
  };
  const p = await t.library({ routes, verdict: { gatherMs: 0 } }, { now: clock.now });
  const once = async () => {
    const statuses = await Promise.all(Object.keys(routes).map((path) => p.statuses(12, path, { json: {} })));
    clock.ms += 5000;
    return [statuses, (await p.api("stats")).rules.map(({ fired }) => fired)];
  };
  const first = await once();
  assert.ok((await p.entries()).every(({ held }) => held === undefined));
  await connectClient(p.url).reset();
  assert.deepEqual([await kinds(p), await p.entries(), (await p.api("versions")).versions.length], [[], [], 1]);
  assert.deepEqual([await once(), (await p.api("config")).version], [first, 1]);
  assert.equal((await p.send("/_chaos/reset?lane=none", { method: "POST" })).status, 404);
});

test("a request from before a reset is not held against the next test", async (t) => {
  const p = await t.rules({ when: { header: { x: "hang" } }, hang: { phase: "response" } });
  const wire = await connect(t, p.port);
  wire.write("POST /pay HTTP/1.1\r\nhost: h\r\nx: hang\r\n\r\n");
  await until(() => p.up.seen.length === 1);
  await p.send("/_chaos/reset", { method: "POST" });
  wire.socket.destroy();
  await until(() => p.lastEntry());
  await p.send("/pay", { method: "POST" });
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
  assert.match((await p.api("verdict")).warnings[0], /journal is empty.*judge$/);
  await p.lane("missed");
  assert.match((await p.api("verdict?lane=missed")).warnings[0], /journal is empty.*joins a lane by/);
  await p.send("/x");
  assert.deepEqual([(await p.api("verdict")).warnings.map((text) => text.split(" never")[0]), await kinds(p)], [[
    "rare",
    'routes["/typo"][0]',
  ], []]);
  await p.reload({ global: [{ name: "rare", failNth: { n: 9 } }] });
  assert.match((await p.api("verdict")).warnings[0], /^rare never fired in version 2: no request/);
});

test("a write that the upstream refused is no duplicate, even where that answer was lost too", async (t) => {
  for (const [statuses, expected] of [[[201, 409], 0], [[503, 201], 0], [[201, 201], 1]]) {
    const reply = (res) => res.writeHead(statuses.shift()).end();
    const p = await t.proxy({ global: [{ dropConnection: { phase: "response" } }] }, { reply });
    await p.statuses(2, "/topics", { json: { name: "a" } });
    assert.equal((await p.api("verdict")).findings.length, expected);
  }
});
