import assert from "node:assert/strict";
import { mock } from "node:test";
import { FailureHold } from "../../src/engine/proxy/failure_hold.ts";
import { connect, until } from "../support/clients.ts";
import { trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const waited = ({ status, injectedMs, held }) => [status, injectedMs, held];

test("the proxy's own errors are not held, and do not wait for a body", async (t) => {
  const p = await t.proxy();
  await p.up.stop();
  await p.send("/x", { json: {} });
  await p.send("/_chaos/via/none/");
  const wire = await connect(t, p.port);
  wire.write("PUT /x HTTP/1.1\r\nhost: h\r\ncontent-length: 9\r\n\r\n");
  await until(() => wire.text.startsWith("HTTP/1.1 502"));
  const entries = await p.entries();
  assert.deepEqual(entries.map(waited), [[502, 0, undefined], [400, 0, undefined], [502, 0, undefined]]);
  assert.ok(entries[0].bodyHash);
});

test("a fault that is set to cut a stream, but never comes to it, holds nothing", async (t) => {
  const p = await t.proxy({ global: [{ truncate: { bytes: 99 } }] }, { reply: trickle({}, ["a", "b"]) });
  assert.equal((await p.send("/x")).text, "ab");
  assert.deepEqual(waited(await p.lastEntry()), [200, 0, undefined]);
});

test("an injected failure that is held says why in its entry", async (t) => {
  for (const fault of ["fail", "dropConnection", { truncate: { bytes: 1 } }, { corrupt: {} }]) {
    const p = await t.proxy({ target: "demo", global: [fault] });
    let n = 0;
    // A slow machine may have used the time up already.
    const { held, injectedMs } = await until(async () => {
      await p.send(`/users?${n++}`);
      const entry = await p.lastEntry();
      return entry.held && entry;
    });
    assert.match(held, /^for \d+ ms, so that parallel calls could arrive/);
    assert.ok(injectedMs > 0);
  }
});

test("a hasty run's fourth failure is held too, so that users who keep coming are seen to overlap", () => {
  const hold = new FailureHold();
  const exchange = { snapshot: { info: { id: "a" } }, request: { method: "GET", url: "/", addressee: { scope: "" } } };
  let now = 1000;
  const clock = mock.method(performance, "now", () => now);
  const held = [0, 30, 30, 30, 30, 30, 30, 200].map((gap) => hold.holdMs(exchange, now += gap, 25));
  clock.mock.restore();
  assert.deepEqual(held, [25, 0, 0, 75, 45, 15, 0, 25]);
});
