import assert from "node:assert/strict";
import { once } from "node:events";
import { openSocket, pattern, range, sleep, until } from "../support/clients.ts";
import { test } from "../support/world.ts";

async function through(t, websocket) {
  const p = await t.proxy({ seed: 1, global: [{ websocket }] });
  const socket = await openSocket(t, p.url, ["chat"]);
  return { p, socket, peer: p.up.peers[0] };
}

test("whole messages are acted on: text, binary, fragmented and large", async (t) => {
  const { socket } = await through(t, { duplicateRate: 1, direction: "toServer" });
  assert.deepEqual([socket.protocol, socket.extensions], ["chat", ""]);
  socket.send("é", { fin: false });
  socket.send("😀");
  socket.send(pattern(5e6));
  await until(() => socket.messages.length === 4);
  assert.deepEqual(socket.messages.slice(0, 2), ["é😀", "é😀"]);
  assert.ok(socket.messages.slice(2).every((data) => pattern(5e6).equals(data)));
});

test("closeAfter closes both ends with its code", async (t) => {
  const { p, socket, peer } = await through(t, { closeAfter: 2, closeCode: 4000 });
  for (const text of "abc") socket.send(text);
  await until(() => socket.closeCode && peer.closeCode);
  assert.deepEqual([socket.messages, socket.closeCode, peer.closeCode], [["a", "b"], 4000, 4000]);
  assert.deepEqual([(await p.lastEntry()).faults[0].detail, (await p.api("stats")).rules[0].fired], [
    "closed after 2",
    1,
  ]);
});

test("cutAfter sends no close frame, as the standard WebSocket reports", async (t) => {
  const socket = new WebSocket((await t.rules({ websocket: { cutAfter: 1 } })).url.replace("http", "ws"));
  const messages = [];
  socket.onopen = () => socket.send("a");
  socket.onmessage = ({ data }) => messages.push(data);
  const { wasClean } = await new Promise((closed) => socket.onclose = closed);
  assert.deepEqual([messages, wasClean], [["a"], false]);
});

test("silenceAfter passes nothing: no message, no pong, not even the server's close", async (t) => {
  const { socket, peer } = await through(t, { silenceAfter: 1 });
  socket.on("pong", () => socket.messages.push("pong"));
  for (const text of "ab") socket.send(text);
  socket.ping();
  await once(peer, "ping");
  peer.terminate();
  await until(() => socket.messages.length > 0);
  await sleep(200);
  assert.deepEqual([socket.messages, peer.messages, socket.closeCode], [["a"], ["a", "b"], undefined]);
});

test("a delay shifts messages without slowing their rate, and a close waits behind them", async (t) => {
  const { socket, peer } = await through(t, { delayMs: 300 });
  const start = performance.now();
  // One delay after another would take five minutes.
  for (const i of range(1000)) peer.send(`${i}`);
  peer.close(4001);
  await until(() => socket.closeCode);
  assert.deepEqual([socket.messages, socket.closeCode], [range(1000).map(String), 4001]);
  assert.ok(performance.now() - start >= 295);
});

test("messages are lost at their rate in each direction, and the rest stay in order", async (t) => {
  const { socket, peer } = await through(t, { dropRate: 0.5, direction: "both" });
  for (const i of range(1000)) socket.send(`${i}`);
  socket.ping();
  await once(socket, "pong");
  peer.close();
  await until(() => socket.closeCode);
  assert.ok(Math.abs(peer.messages.length - 500) < 60 && Math.abs(socket.messages.length - 250) < 50);
  assert.deepEqual(socket.messages, socket.messages.toSorted((a, b) => a - b));
});

test("a frame that breaks the protocol closes the connection, and a client that vanishes frees the upstream", async (t) => {
  const { p, socket } = await through(t, { delayMs: 1 });
  socket._socket.write(Uint8Array.of(0xff, 0xff, 0xff));
  assert.equal(await until(() => socket.closeCode), 1002);
  (await openSocket(t, p.url)).terminate();
  await until(() => p.up.sockets.size === 0);
});
