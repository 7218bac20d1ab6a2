import assert from "node:assert/strict";
import { pattern, until } from "../support/clients.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

test("duplicate delivers the final request again, and later rules run once", async (t) => {
  let commits = 0;
  const global = [{ duplicate: { times: 3 } }, { bodyTransformJSON: { request: { set: { b: 2 } } } }, {
    throttle: { rate: "1mb", direction: "request" },
  }];
  const p = await t.proxy({ global }, { reply: (res) => respond({}, `${++commits}`)(res) });
  assert.equal((await p.send("/pay", { json: { a: 1 } })).text, "1");
  await until(() => p.up.seen.length === 3);
  assert.deepEqual(p.up.seen.map(({ body }) => `${body}`), Array(3).fill('{"a":1,"b":2}'));
  assert.deepEqual((await p.api("stats")).rules.map(({ matched, fired }) => [matched, fired]), Array(3).fill([1, 1]));
});

test("the copy is delivered even when the client's answer is lost", async (t) => {
  const p = await t.rules({ dropConnection: { phase: "response" } }, "duplicate");
  assert.equal((await p.send("/pay", { body: "x" })).status, null);
  await until(() => p.up.seen.length === 2);
});

test("a body too large to keep is delivered once, whole, and the journal says so", async (t) => {
  const p = await t.rules("duplicate");
  await p.send("/x", { body: pattern(17 << 20), headers: { "transfer-encoding": "chunked" } });
  assert.ok(p.up.seen.length === 1 && p.up.seen[0].body.equals(pattern(17 << 20)));
  assert.match((await p.lastEntry()).faults[0].detail, /over 16 MiB/);
});

test("forward shifts its share of the traffic, with the other target's host and base path", async (t) => {
  const other = await t.upstream();
  const p = await t.proxy({ seed: 3, global: [{ when: { probability: "5%" }, forward: `${other.url}/v2` }] });
  await p.statuses(600);
  assert.ok(
    other.seen.length + p.up.seen.length === 600 && Math.abs(other.seen.length - 30) < 15,
    `${other.seen.length}`,
  );
  assert.deepEqual([other.seen[0].url, other.seen[0].headers.host], ["/v2/x", `127.0.0.1:${other.port}`]);
});

test("headerFaults obeys and strips Envoy's headers, within its cap", async (t) => {
  const p = await t.rules({ headerFaults: { maxDelayMs: 50 } });
  const ask = (given) =>
    p.send("/bytes?n=205", {
      headers: Object.fromEntries(Object.entries(given).map(([name, value]) => [`x-envoy-fault-${name}`, value])),
    });
  assert.equal((await ask({ "abort-request": 418 })).status, 418);
  assert.equal((await ask({ "abort-request": 418, "abort-request-percentage": 0 })).status, 200);
  assert.ok((await ask({ "delay-request": 3_600_000 })).ms >= 48);
  assert.ok((await ask({ "throughput-response": 1 })).ms >= 195);
  assert.equal((await ask({ "abort-request": "teapot" })).status, 200);
  assert.match((await p.lastEntry()).faults[0].detail, /not a whole number from 200 to 599/);
  assert.doesNotMatch(p.up.seen.flatMap(({ rawHeaders }) => rawHeaders).join(), /envoy/);
});
