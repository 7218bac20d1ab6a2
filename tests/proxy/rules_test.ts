import assert from "node:assert/strict";
import { draw, SeededRandom } from "../../src/rules/rule_set/random.ts";
import { exchange, range } from "../support/clients.ts";
import { fakeClock, test } from "../support/world.ts";

const hits = async (p, n, path, options) =>
  (await p.statuses(n, path, options)).map((status) => Number(status !== 200)).join("");

test("faults run in written order: global, then each matching route, and within a rule", async (t) => {
  const p = await t.proxy({
    global: [{ cors: {}, latency: 1 }, { enabled: false, fail: {} }],
    routes: {
      "/u/*": [{ latencyTail: { medianMs: 1, p99Ms: 1 } }],
      "GET /u/me": [{ latencyRange: { minMs: 1, maxMs: 1 }, fail: {} }],
      "/u/:id": ["hang"],
    },
  });
  assert.equal((await p.send("/u/me")).headers["x-chaos-faults"], "cors, latency, latencyTail, latencyRange, fail");
  assert.deepEqual((await p.api("stats")).rules.map(({ matched }) => matched), [1, 0, 1, 1, 0]);
});

test("most-specific runs only the best route, and enabled: false runs none", async (t) => {
  const routes = { "/u/*": [{ fail: { status: 401 } }], "/u/{id}": [{ fail: { status: 402 } }], "/u/me": [] };
  const p = await t.proxy({ matching: "most-specific", routes });
  const statuses = () => Promise.all(["/u/a/b", "/u/7", "/u/me"].map(async (path) => (await p.send(path)).status));
  assert.deepEqual(await statuses(), [401, 402, 200]);
  await p.reload({ enabled: false, global: ["fail"], routes });
  assert.deepEqual(await statuses(), [200, 200, 200]);
});

test("when: method, header and query, with wildcards and nothing else special", async (t) => {
  const p = await t.rules({
    when: { method: ["put", "GET"], header: { "X-User": "a.*-*z" }, query: { v: 2 } },
    fail: {},
  });
  const hit = (user, path = "/x?v=1&v=2", method = "GET") =>
    hits(p, 1, path, { method, headers: user && { "x-user": user } });
  assert.deepEqual([await hit("a.-z"), await hit("a.b-c-z", "/x?v=2", "PUT")], ["1", "1"]);
  assert.deepEqual([
    await hit("ab-z"),
    await hit("a.z"),
    await hit(),
    await hit("a.-z", "/x"),
    await hit("a.-z", undefined, "POST"),
  ], Array(5).fill("0"));
});

test("when: counts see only the requests that got that far", async (t) => {
  const p = await t.rules({ when: { method: "GET", skip: 2, first: 5, every: 2 }, fail: {} });
  await p.statuses(3, "/x", { method: "POST" });
  assert.equal(await hits(p, 10), "0001010000");
  await p.reload({ global: [{ when: { first: 1, per: "url" }, fail: {} }] });
  assert.deepEqual([await hits(p, 2, "/a"), await hits(p, 2, "/a?b"), await hits(p, 2, "/a", { method: "PUT" })], [
    "10",
    "10",
    "10",
  ]);
});

test("when: a window opens, closes and repeats from when the version took effect", async (t) => {
  const clock = fakeClock();
  const config = { global: [{ when: { afterMs: "10s", forMs: "2s", repeatMs: "1m" }, fail: {} }] };
  const p = await t.proxy(config, { now: clock.now });
  const start = clock.ms;
  let seen = "";
  for (const ms of [9999, 10_000, 11_999, 12_000, 69_999, 70_000]) seen += (clock.ms = start + ms, await hits(p, 1));
  await p.reload(config);
  assert.equal(seen + await hits(p, 1), "0110010");
});

test("a drawn seed is shown, and replays the run in another order and with a stray request", async (t) => {
  const global = [{ when: { probability: 0.7 }, failRandomly: { rate: 0.7 } }];
  const p = await t.proxy({ global });
  const play = async (order) => {
    const got = [];
    for (const i of order) got[i] = await hits(p, 3, `/item/${i}`);
    return got;
  };
  const [{ seed }, first] = [await p.api("config"), await play(range(20))];
  await p.reload({ seed, global });
  await p.send("/favicon.ico");
  assert.deepEqual(await play(range(20).reverse()), first);
  await p.reload({ global });
  assert.notEqual((await p.api("config")).seed, seed);
});

test("draws are uniform, and independent across requests, purposes and indexes", () => {
  const dice = new SeededRandom("seed");
  const cells = Array(64).fill(0);
  let previous = 0;
  for (const i of range(64_000)) {
    const request = dice.forRequest("GET", `/item/${i % 50}`);
    const bits = [draw(request, "a", 0), draw(request, "a", 1), draw(request, "b", 0), previous].map((value) =>
      Math.floor(value * 4)
    );
    cells[bits[0] * 16 + (bits[1] >> 1) * 8 + (bits[2] >> 1) * 4 + bits[3]]++;
    previous = draw(request, "a", 0);
  }
  const chiSquared = cells.reduce((sum, count) => sum + (count - 1000) ** 2 / 1000, 0);
  // The 99.9th percentile for 63 degrees of freedom.
  assert.ok(chiSquared < 103, `${chiSquared}`);
});

test("each request is a span, with its faults as events and no credentials", async (t) => {
  const collector = await t.upstream();
  const otel = { serviceName: "shop", endpoint: collector.url, headers: { "x-key": "k" } };
  const p = await t.library({ otel, routes: { "/slow": [{ name: "lag", latency: 1 }] } });
  const [trace, parent] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
  await p.send("/slow?token=hunter2", { headers: { traceparent: `00-${trace}-${parent}-01` } });
  await p.send("/new");
  await p.server.close();
  const [{ url, headers, body }] = collector.seen;
  const [continued, started] = JSON.parse(body).resourceSpans[0].scopeSpans[0].spans;
  assert.deepEqual([url, headers["x-key"], continued.traceId, continued.parentSpanId], [
    "/v1/traces",
    "k",
    trace,
    parent,
  ]);
  assert.deepEqual(
    p.up.seen.map((seen) => seen.headers.traceparent),
    [continued, started].map((span) => `00-${span.traceId}-${span.spanId}-01`),
  );
  assert.deepEqual(continued.events.map(({ name }) => name), ["latency"]);
  assert.doesNotMatch(`${body}`, /hunter2/);
});

test("a span is named by its route and tells its error, and a client's choice not to sample holds", async (t) => {
  const collector = await t.upstream();
  const routes = { "GET /users/:id": [{ fail: { status: 502 } }] };
  const p = await t.library({ otel: { serviceName: "shop", endpoint: collector.url }, routes });
  await p.send("/users/7");
  await p.send("/new", { headers: { traceparent: "nonsense", tracestate: "a=1" } });
  await p.send("/quiet", { headers: { traceparent: `00-${"1".repeat(32)}-${"2".repeat(16)}-00`, tracestate: "a=1" } });
  await p.server.close();
  const told = JSON.parse(collector.seen[0].body).resourceSpans[0].scopeSpans[0].spans.map(({ name, attributes }) => [
    name,
    ...["url.scheme", "http.target", "error.type"].map((key) =>
      attributes.find((one) => one.key === key)?.value.stringValue
    ),
  ]);
  assert.deepEqual(told, [["GET /users/:id", "http", "/users/7", "502"], ["GET", "http", "/new", undefined]]);
  const passed = p.up.seen.map(({ headers }) => [headers.traceparent.slice(-2), headers.tracestate]);
  assert.deepEqual(passed, [["01", undefined], ["00", "a=1"]]);
});

test("when: a header with other letters matches in UTF-8 and in Latin-1", async (t) => {
  const p = await t.rules({ when: { header: { "x-user": "José" } }, fail: {} });
  for (const bytes of ["Jos\xc3\xa9", "Jos\xe9"]) {
    assert.match((await exchange(t, p.port, `GET / HTTP/1.0\r\nx-user: ${bytes}\r\n\r\n`)).text, /^HTTP\/1.1 503/);
  }
});
