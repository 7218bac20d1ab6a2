import assert from "node:assert/strict";
import { connect, pattern, range, until } from "../support/clients.ts";
import { test } from "../support/world.ts";

test("each failure has its default status and body, and spares the upstream", async (t) => {
  const cases = [
    ["fail", 503, "Failed by chaos-proxy"],
    [{ failRandomly: { rate: 1 } }, 503, "Random failure"],
    [{ failFirstN: { n: 1 } }, 503, "Failed by chaos-proxy"],
    [{ failNth: { n: 1 } }, 500, "Failed on request #1"],
  ];
  const p = await t.proxy({ routes: Object.fromEntries(cases.map(([rule], i) => [`/${i}`, [rule]])) });
  for (const [i, [, status, text]] of cases.entries()) {
    const reply = await p.send(`/${i}`);
    assert.deepEqual([reply.status, reply.text, reply.headers["content-type"]], [
      status,
      text,
      "text/plain; charset=utf-8",
    ]);
  }
  assert.equal(p.up.seen.length, 0);
});

test("echo gives each answer the values of its own request, and spares a request that has none", async (t) => {
  const p = await t.rules({ fail: { status: 200, body: { id: null, error: "é" }, echo: { "/id": "/call/id" } } });
  for (const id of ['"$&"', "9007199254740993", '{"a":[1]}']) {
    const { text, headers } = await p.send("/x", { body: `{"call":{"id":${id}}}` });
    assert.deepEqual([text, headers["content-type"]], [`{"id":${id},"error":"é"}`, "application/json; charset=utf-8"]);
  }
  assert.equal(p.up.seen.length, 0);
  await p.send("/x", { json: {} });
  assert.equal(p.up.seen.length, 1);
  assert.match(JSON.stringify(await p.lastEntry()), /the request has no \/call\/id to echo/);
  const refused = await p.reload({ global: [{ fail: { body: "text", echo: { "/id": "/id" } } }] });
  assert.match(refused.text, /body has no \/id/);
});

test("a map is sent as JSON, headers are as given, and 204 has no body", async (t) => {
  const headers = { "Retry-After": 2, "set-cookie": ["a=1", "b=2"] };
  const p = await t.proxy({
    routes: { "/a": [{ fail: { body: { e_rror: "é" }, headers } }], "/b": [{ fail: { status: 204 } }] },
  });
  const [a, b] = [await p.send("/a"), await p.send("/b")];
  assert.deepEqual([a.json, a.headers["retry-after"], a.headers["set-cookie"]], [{ e_rror: "é" }, "2", ["a=1", "b=2"]]);
  assert.deepEqual([b.status, b.text, b.headers["content-length"]], [204, "", undefined]);
});

test("counts are exact under parallel requests", async (t) => {
  const p = await t.proxy({ routes: { "/first": [{ failFirstN: { n: 7 } }], "/nth": [{ failNth: { n: 4 } }] } });
  const failures = async (path) =>
    (await Promise.all(range(40).map(() => p.send(path)))).filter((r) => r.status !== 200);
  assert.deepEqual([(await failures("/first")).length, (await failures("/nth")).length], [7, 10]);
});

test("a rule's own seed gives the Node chaos-proxy's sequence, for a number, text and zero", async (t) => {
  const sequences = [[42, "010010100110"], ["abc", "001001000110"], [0, "111100010110"]];
  const p = await t.proxy();
  for (const [seed, expected] of sequences) {
    await p.reload({ global: [{ failRandomly: { rate: 0.5, seed } }] });
    assert.equal((await p.statuses(12)).map((status) => Number(status === 503)).join(""), expected);
  }
});

test("in the response phase the upstream does the work, and faults act on its answer in written order", async (t) => {
  const p = await t.rules({ latency: { ms: 50, phase: "response" } }, { fail: { phase: "response" } }, "cors", {
    dropConnection: { phase: "response" },
  });
  const reply = await p.send("/x", { json: {} });
  assert.deepEqual([reply.status, p.up.seen.length, reply.headers["x-chaos-faults"]], [503, 1, "latency, fail, cors"]);
  const { outcome, reachedUpstream, faults } = await p.lastEntry();
  assert.deepEqual([outcome, reachedUpstream, faults.at(-1).skipped], ["injected", true, true]);
});

test("a response-phase fault does not hide that the upstream is down", async (t) => {
  const p = await t.rules({ fail: { phase: "response" } });
  await p.up.stop();
  assert.equal((await p.send("/x")).status, 502);
  assert.equal((await p.api("stats")).rules[0].fired, 0);
});

test("a request that a fault answers is read for its hash, up to 1 MiB, and its connection stays usable", async (t) => {
  const p = await t.rules({ failNth: { n: 2 } });
  await p.statuses(2, "/x", { body: pattern(1 << 20) });
  await p.statuses(2, "/x", { body: pattern(4 << 20) });
  const [forwarded, injected, , large] = (await p.entries()).map(({ bodyHash }) => bodyHash);
  assert.deepEqual([injected, large], [forwarded, null]);

  await p.reload({ global: ["fail"] });
  const wire = await connect(t, p.port);
  wire.write(
    `PUT /x HTTP/1.1\r\nHost: h\r\nContent-Length: ${3e6}\r\n\r\n${pattern(3e6)}GET /y HTTP/1.1\r\nHost: h\r\n\r\n`,
  );
  await until(() => wire.text.split("HTTP/1.1 503").length === 3);
});
