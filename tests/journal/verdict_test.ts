import assert from "node:assert/strict";
import { connect, range, until } from "../support/clients.ts";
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

// The proxy has a process of its own here, so that it can answer one call before the client has written the next.
test("parallel identical calls are not retries", async (t) => {
  const routes = {
    "/x": [{ fail: { status: 429, headers: { "retry-after": 60 } } }],
    "/orders": [{ when: { first: 1, per: "url" }, dropConnection: { phase: "response" } }],
  };
  const p = await t.serve(["--config", t.file("c.json", JSON.stringify({ target: "demo", routes }))]);
  const head = (line) => `${line} HTTP/1.1\r\nHost: h\r\n\r\n`;
  for (const round of range(10)) {
    const wires = await Promise.all(range(20).map(() => connect(t, p.port)));
    await p.api("health");
    for (const wire of wires) wire.write(head(`GET /x?${round}`));
    await until(() => wires.every(({ text }) => text));
    for (const wire of wires.slice(0, 2)) wire.write(head(`POST /orders?${round}`));
  }
  await until(async () => (await p.entries()).length === 220);
  assert.deepEqual((await p.api("verdict")).findings, []);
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
