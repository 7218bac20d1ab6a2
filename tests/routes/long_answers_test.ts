import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { connect, openSocket, range, sleep, until } from "../support/clients.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const MIB = 1024 * 1024;

test("a long journal and its HAR are whole and in order", async (t) => {
  const p = await t.proxy();
  const paths = range(40).map((i) => `/${i}`);
  for (const path of paths) await p.send(path, { headers: { "x-note": `"entries":[]${"é".repeat(2000)}` } });
  const [page, har] = [await p.api("journal"), await p.api("journal.har")];
  assert.deepEqual([page.entries.map(({ path }) => path), page.dropped], [paths, 0]);
  assert.deepEqual(har.log.entries.map(({ request }) => new URL(request.url).pathname), paths);
  assert.deepEqual((await p.api(`journal?after=${page.cursor}`)).entries, []);
});

test("an export has the newest 64 MiB of bodies", async (t) => {
  const p = await t.proxy({}, { reply: respond({ "content-encoding": "gzip" }, gzipSync(Buffer.alloc(MIB, " "))) });
  await p.statuses(66);
  const sizes = (await p.api("journal.har")).log.entries.map(({ response }) => response.content.size);
  assert.deepEqual(sizes, [-1, -1, ...Array(64).fill(MIB)]);
});

test("exports that are not being read are not made, on the control socket or pipelined", async (t) => {
  const p = await t.library();
  for (const _ of range(100)) await p.send("/", { headers: { "x-note": "a ".repeat(50_000) } });
  // Every entry that is made has its time formatted once.
  let made = 0;
  const { toISOString } = Date.prototype;
  Date.prototype.toISOString = function () {
    return made++, toISOString.call(this);
  };
  t.defer(() => Date.prototype.toISOString = toISOString);
  const [socket, wire] = [await openSocket(t, `${p.url}/_chaos/socket`), await connect(t, p.port)];
  for (const reader of [socket, wire.socket]) reader.pause();
  for (const id of range(24)) {
    const route = id % 2 ? "journal" : "journal.har";
    socket.send(JSON.stringify({ id, route }));
    wire.write(`GET /_chaos/${route} HTTP/1.1\r\nhost: localhost\r\n\r\n`);
  }
  await until(() => made >= 48);
  for (let before = 0; made !== before; await sleep(150)) before = made;
  assert.ok(made < 1000, `${made} of 4800 entries were made`);
});
