import assert from "node:assert/strict";
import { connect, exchange, pattern, until } from "../support/clients.ts";
import { launch } from "../support/processes.ts";
import { test } from "../support/world.ts";

const GET = "GET /x HTTP/1.1\r\nHost: h\r\n\r\n";

test("dropConnection closes with a FIN and no byte, even with an upload unread", async (t) => {
  const p = await t.rules("dropConnection");
  const upload = `POST /x HTTP/1.1\r\nHost: h\r\nContent-Length: ${3e6}\r\n\r\n${pattern(3e6)}`;
  for (const request of [GET, upload]) {
    assert.deepEqual(await exchange(t, p.port, request), { text: "", ending: "FIN" });
  }
  assert.deepEqual([(await p.lastEntry()).outcome, p.up.seen.length], ["dropped", 0]);
});

test("mode reset sends an RST, on a WebSocket handshake too", async (t) => {
  const p = await t.rules({ dropConnection: { mode: "reset" } });
  for (const request of [GET, GET.replace("h\r\n", "h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n")]) {
    assert.deepEqual(await exchange(t, p.port, request), { text: "", ending: "ECONNRESET" });
  }
});

test("a drop waits for the pipelined response before it", async (t) => {
  const p = await t.proxy({ routes: { "/slow": [{ latency: 100 }], "/x": ["dropConnection"] } });
  const { text } = await exchange(t, p.port, GET.replace("/x", "/slow") + GET);
  assert.match(text, /^HTTP\/1.1 200[^]*"\/slow"}$/);
});

test("hang sends nothing until its time is up, or the client leaves", async (t) => {
  const p = await t.proxy({ routes: { "/x": [{ hang: 50 }], "/ever": ["hang"] } });
  assert.deepEqual(await exchange(t, p.port, GET), { text: "", ending: "FIN" });
  const wire = await connect(t, p.port);
  wire.write(`POST /ever HTTP/1.1\r\nHost: h\r\nContent-Length: ${5e5}\r\n\r\n${pattern(5e5)}`);
  await until(async () => (await p.api("stats")).rules[1].fired === 1);
  assert.deepEqual([wire.text, wire.ending], ["", undefined]);
  wire.socket.end();
  await until(async () => (await p.lastEntry()).outcome === "client-left");
});

const BROKEN = {
  "/close/*": [{ dropConnection: {} }, 52],
  "/reset/*": [{ dropConnection: { mode: "reset" } }, 56],
  "/truncate/*": [{ truncate: { bytes: 10 } }, 18],
  "/chunk/*": [{ corrupt: { mode: "chunk" } }, 56],
  "/noise/*": [{ corrupt: { mode: "noise" } }, 1],
};
const brokenRoutes = Object.fromEntries(Object.entries(BROKEN).map(([route, [rule]]) => [route, [rule]]));

test("curl names each kind of break", async (t) => {
  const p = await t.proxy({ routes: brokenRoutes });
  for (const [route, [, code]] of Object.entries(BROKEN)) {
    const url = p.url + route.replace("*", "bytes?n=100");
    assert.equal((await launch(t, ["curl", "-s", "--noproxy", "*", url]).exited).code, code, route);
  }
}, { needs: ["curl"] });

test("fetch takes none of them for a success", async (t) => {
  const p = await t.proxy({ routes: brokenRoutes });
  for (const route of Object.keys(BROKEN)) {
    await assert.rejects(async () => await (await fetch(p.url + route.replace("*", "bytes?n=100"))).text(), route);
  }
});
