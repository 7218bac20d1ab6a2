import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { connect as client } from "../../src/client.ts";
import { eventCounter } from "../../src/net/http/message_counters.ts";
import { HeaderList } from "../../src/net/http/header_list.ts";
import { connect, openSocket, pattern, until } from "../support/clients.ts";
import { GRPC, http2Upstream, messages, open, session } from "../support/http2.ts";
import { EDGE_MAIN, RUNTIME } from "../support/processes.ts";
import { trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const SSE = { "content-type": "text/event-stream" };

function opened(p, holds) {
  return until(async () => {
    const { entries } = await p.api("open");
    return holds(entries) && entries;
  }, String(holds));
}

const paused = async (p) => (await opened(p, ([entry]) => entry?.state === "paused"))[0];
const release = (p, id, json) => p.send(`/_chaos/open/${id}/release`, { json });

async function events(t, p, query = "") {
  const wire = await connect(t, p.port);
  wire.write(`GET /_chaos/events?${query} HTTP/1.0\r\n\r\n`);
  await until(() => wire.text.includes("event: version"));
  return (name) =>
    [...wire.text.matchAll(/event: (\w+)\ndata: (.*)\n/g)].filter((m) => m[1] === name).map((m) => JSON.parse(m[2]));
}

test("open requests have their state, their holder and their counts, in events too, until they end", async (t) => {
  const stream = trickle(SSE, ["data: 1\n\n", ": beat\n\n", "data: 2\n\n"], { open: true });
  const reply = (res, { url }) => url === "/sse" && stream(res);
  const p = await t.proxy({ routes: { "/held": [{ name: "stuck", hang: {} }] } }, { reply });
  const told = await events(t, p);
  await p.lane("a");
  const wires = [];
  for (const path of ["/held?token=hunter2", "/slow", "/sse", "/_chaos/via/a/other"]) {
    wires.push(await connect(t, p.port));
    wires.at(-1).write(`POST ${path} HTTP/1.1\r\nhost: h\r\ncontent-length: 2\r\n\r\nhi`);
    await until(async () => (await p.api("open")).total + (await p.api("open?lane=a")).total === wires.length);
  }
  const entries = await opened(p, (all) => all[2].toClient.events === 2);
  assert.deepEqual(
    entries.map(({ state, query, heldBy, fromClient, toClient }) => [state, query, heldBy, fromClient, toClient]),
    [
      ["held", "token=[redacted]", { rule: "stuck", fault: "hang" }, { bytes: 2 }, { bytes: 0 }],
      ["upstream", "", null, { bytes: 2 }, { bytes: 0 }],
      ["streaming", "", null, { bytes: 2 }, { bytes: 26, events: 2 }],
    ],
  );
  const { text, truncated } = (await p.api(`open/${entries[2].id}`)).responseBody;
  assert.deepEqual([text.endsWith("data: 2\n\n"), truncated], [true, true]);
  assert.deepEqual(await p.api("open?limit=1").then(({ entries, total }) => [entries.length, total]), [1, 3]);
  assert.equal((await release(p, entries[0].id, {})).status, 409);
  await until(() => told("open").at(-1)?.entries[2]?.toClient.events === 2);
  for (const { socket } of wires) socket.destroy();
  await until(() => told("open").at(-1).total === 0);
  assert.equal((await release(p, entries[0].id, {})).status, 404);
  assert.equal((await p.entries()).find(({ path }) => path === "/held").spoiled, true);

  await p.send("/_chaos/reset", { method: "POST" });
  assert.deepEqual(await until(() => told("clear")[0]), { upTo: 3 });
});

test("events are counted however they are chunked and their lines end", () => {
  const streams = [
    [SSE, "data: a\r\ndata: b\r\n\r\n: beat\n\nevent: x\n\ndata\r\rdatabase: 1\n\ndata: unfinished\n"],
    [{ "content-type": "application/x-ndjson" }, "{}\n \r\n[]\r\n{"],
  ];
  for (const [headers, text] of streams) {
    for (let cut = 0; cut < text.length; cut++) {
      const counter = eventCounter(HeaderList.from(Object.entries(headers)));
      for (const piece of [text.slice(0, cut), text.slice(cut)]) counter.add(Buffer.from(piece));
      assert.equal(counter.count, 2);
    }
  }
});

test("a WebSocket's entry is brought up to date until it closes", async (t) => {
  const p = await t.proxy({ routes: { "/cut": [{ websocket: { cutAfter: 1 } }] } });
  const told = await events(t, p);
  const [plain, cut] = [
    await openSocket(t, `${p.url}/plain`, { perMessageDeflate: false }),
    await openSocket(t, `${p.url}/cut`),
  ];
  await until(() => told("journal").flatMap(({ entries }) => entries).length === 2);
  plain.send("a", { fin: false });
  plain.ping();
  for (const data of ["b", pattern(200), pattern(70_000)]) plain.send(data);
  await until(() => plain.messages.length === 3);
  const [{ fromClient, toClient, state }] = (await p.api("open")).entries;
  assert.deepEqual([state, fromClient.messages, toClient.messages], ["streaming", 3, 3]);
  assert.equal((await p.entries())[0].websocket.open, true);

  cut.send("a");
  plain.close();
  await opened(p, (all) => all.length === 0);
  const summary = (
    { outcome, faults, websocket },
  ) => [outcome, faults[0]?.detail, websocket.open, websocket.toClient.messages];
  const expected = [["forwarded", undefined, false, 3], ["dropped", "cut after 1", false, 1]];
  assert.deepEqual((await p.entries()).map(summary), expected);
  const closed = (told) => told("revised").flatMap(({ entries }) => entries).filter(({ websocket }) => !websocket.open);
  for (const reader of [told, await events(t, p, `after=${(await p.api("journal")).cursor}`)]) {
    await until(() => closed(reader).length === 2);
    assert.deepEqual(closed(reader).sort((a, b) => a.id - b.id).map(summary), expected);
  }
});

test("a paused request shows its body, and goes on, fails or is dropped as a person chooses", async (t) => {
  const p = await t.rules({ name: "stop", pause: {} });
  const outcomes = [];
  for (const fault of [undefined, { fail: { status: 418 } }, "dropConnection", { truncate: { bytes: 3 } }]) {
    const call = p.send("/x", { json: { n: 1 } });
    const { id, heldBy } = await paused(p);
    assert.deepEqual([heldBy.rule, (await p.api(`open/${id}`)).requestBody.text], ["stop", '{"n":1}']);
    await client(p.url).release(id, fault);
    const { status, complete } = await call;
    outcomes.push([status, complete, (await p.lastEntry()).faults.map(({ fault }) => fault).join()]);
  }
  assert.deepEqual(outcomes, [
    [200, true, "pause"],
    [418, true, "pause,fail"],
    [null, false, "pause,dropConnection"],
    [200, false, "pause,truncate"],
  ]);
  assert.deepEqual(p.up.seen.map(({ body }) => `${body}`), ['{"n":1}', '{"n":1}']);
});

test("a pause after the upstream shows its answer, and takes no fault that would come too late", async (t) => {
  const p = await t.rules({ pause: { phase: "response" } });
  for (const [fault, status] of [[{}, 200], [{ fail: {} }, 503], [{ fail: { status: 500, phase: "response" } }, 500]]) {
    const call = p.send("/x");
    const { id } = await paused(p);
    assert.match((await p.api(`open/${id}`)).responseBody.text, /"url":"\/x"/);
    assert.equal((await release(p, id, { forward: "demo" })).status, 409);
    await release(p, id, fault);
    assert.deepEqual([(await call).status, (await p.lastEntry()).reachedUpstream], [status, true]);
  }
});

test("a bad release leaves the request paused, and a pause ends by itself or with its client", async (t) => {
  const p = await t.proxy({ routes: { "/long": ["pause"], "/short": [{ pause: { timeoutMs: 20 } }] } });
  const wire = await connect(t, p.port);
  wire.write("GET /long HTTP/1.1\r\nhost: h\r\n\r\n");
  const { id } = await paused(p);
  const refusals = [
    [{ fial: {} }, /Did you mean "fail"/],
    [{ fail: { status: 9 } }, /^fail.status: expected/],
    [{ fail: {}, latency: 5 }, /one fault/],
    [{ name: "x" }, /fault/],
    [[], /expected a map/],
    [{ bodyTransform: { response: "(body) => body" } }, /--allow-scripts/],
  ];
  for (const [json, error] of refusals) {
    const refused = await release(p, id, json);
    assert.equal(refused.status, 400);
    assert.match(refused.json.error, error);
  }
  assert.equal((await p.send(`/_chaos/open/${id}/release`, { body: "{}" })).status, 415);
  await paused(p);
  wire.socket.destroy();
  await opened(p, (all) => all.length === 0);
  assert.equal((await p.send("/short")).status, 200);
  assert.deepEqual([p.up.seen.length, (await p.lastEntry()).faults[0].detail], [
    1,
    "waited 20 ms, and nobody released it",
  ]);
});

if (RUNTIME !== "node") {
  test("on the edge listener, a request pauses, bodies are kept and a WebSocket is followed to its end", async (t) => {
    const up = await t.upstream();
    const routes = { "/x": ["pause"], "/ws": [{ websocket: { closeAfter: 1 } }] };
    t.file("chaos.yaml", JSON.stringify({ target: up.url, routes }));
    const p = await t.serve(["--listener", "edge"], { main: EDGE_MAIN });
    const call = p.send("/x", { body: "hi" });
    await release(p, (await paused(p)).id, {});
    const { text } = await call;
    const { requestBody, responseBody } = await p.api("journal/1");
    assert.deepEqual([requestBody.text, responseBody.text], ["hi", text]);
    (await openSocket(t, `${p.url}/ws`)).send("a");
    await until(async () => (await p.lastEntry()).outcome === "dropped");
    assert.deepEqual([(await p.lastEntry()).websocket.toClient, (await p.api("open")).total], [{
      bytes: 1,
      messages: 1,
    }, 0]);
  });
}

test("a gRPC call is the same after a pause, and a stream that stays open is paused too", async (t) => {
  const up = await http2Upstream(t);
  const p = await t.proxy({ target: up.url, global: ["pause", { pause: { phase: "response" } }] });
  const client = session(t, p.url);
  const goOn = async (status) => {
    const [{ id }] = await opened(p, ([entry]) => entry?.state === "paused" && entry.status === status);
    await p.send(`/_chaos/open/${id}/release`, { method: "POST", json: {} });
  };
  const { stream, closed } = open(client, "/shop.Cart/Add", GRPC);
  stream.write(messages("one"));
  await goOn(null);
  stream.end(messages("two"));
  await goOn(200);
  const { trailers, body } = await closed;
  assert.deepEqual([trailers["grpc-status"], body], ["0", messages("a", "b", "c")]);
  assert.deepEqual(up.seen[0].body, messages("one", "two"));
});

test("a stream's entry says when its head was sent", async (t) => {
  const p = await t.proxy({ global: [{ latency: 20 }] }, { reply: trickle(SSE, ["data: 1\n\n", "data: 2\n\n"]) });
  await p.send("/");
  const { headMs, durationMs } = await p.lastEntry();
  assert.ok(headMs >= 19 && headMs < durationMs, `${headMs} of ${durationMs}`);
});

test("a paused request's chunked body is shown, whole or so far, and goes on as it came", async (t) => {
  const p = await t.rules("pause");
  const head = "POST / HTTP/1.1\r\nhost: h\r\ntransfer-encoding: chunked\r\n\r\n2\r\nab\r\n";
  const end = "1\r\nc\r\n0\r\n\r\n";
  for (const [before, after, shown] of [[head + end, "", ["abc", false]], [head, end, ["ab", true]]]) {
    const wire = await connect(t, p.port);
    wire.write(before);
    const { id } = await paused(p);
    const { requestBody } = await p.api(`open/${id}`);
    assert.deepEqual([requestBody.text, requestBody.truncated], shown);
    await release(p, id, {});
    wire.write(after);
    await until(() => wire.text.includes("HTTP/1.1 200"));
    const { body, headers } = p.up.seen.at(-1);
    assert.deepEqual([`${body}`, headers["transfer-encoding"]], ["abc", "chunked"]);
  }
});
