import assert from "node:assert/strict";
import { MessageCounter } from "../../src/net/http/message_counters.ts";
import { openSocket, until } from "../support/clients.ts";
import { test } from "../support/world.ts";

const CLOSES = [
  [({ client }) => client.close(4001, "bye"), ["forwarded", "client", 4001]],
  [({ client }) => client.terminate(), ["forwarded", "client", 1006]],
  [({ server }) => server.close(1000), ["forwarded", "upstream", 1000]],
  [({ server }) => server.close(), ["forwarded", "upstream", 1005]],
  [({ server }) => server.close(1011, "oops"), ["upstream-error", "upstream", 1011]],
  [({ server }) => server.terminate(), ["upstream-error", "upstream", 1006]],
];

async function closedEntry(p) {
  const { outcome, websocket } = await until(async () => (await p.entries()).find(({ websocket }) => !websocket.open));
  await p.send("/_chaos/journal", { method: "DELETE" });
  return [outcome, websocket.closedBy, websocket.closeCode];
}

test("an entry says who closed a WebSocket and how, whether its bytes or its messages were passed on", async (t) => {
  const p = await t.proxy({ routes: { "/read": [{ websocket: { delayMs: 1, direction: "both" } }] } });
  for (const path of ["/raw", "/read"]) {
    for (const [close, expected] of CLOSES) {
      const client = await openSocket(t, p.url + path);
      client.send("hello");
      await until(() => client.messages.length > 0);
      close({ client, server: p.up.peers.at(-1) });
      assert.deepEqual(await closedEntry(p), expected, `${path} ${close}`);
    }
  }
});

test("a fault's close is not blamed on the upstream that echoes it", async (t) => {
  for (const [websocket, code] of [[{ closeAfter: 1 }, 1011], [{ cutAfter: 1 }, 1006]]) {
    const p = await t.rules({ websocket });
    (await openSocket(t, p.url)).send("hello");
    assert.deepEqual(await closedEntry(p), ["dropped", "fault", code]);
  }
});

test("a close frame's code is read through its mask, a byte at a time", () => {
  const codes = [];
  const counter = new MessageCounter((code) => codes.push(code));
  const [text, close] = [[0x81, 2, 0x88, 0], [0x88, 0x83, 1, 2, 3, 4, 0x03 ^ 1, 0xf3 ^ 2, 9]];
  for (const byte of [...text, ...close]) counter.add(Uint8Array.of(byte));
  assert.deepEqual([counter.count, codes], [1, [1011]]);
});
