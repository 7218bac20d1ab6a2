import assert from "node:assert/strict";
import { cluster } from "../support/cluster.ts";
import { pattern, range, sleep, until } from "../support/clients.ts";
import { RUNTIME } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { dial, echo, forDb, portOfDb, tcpServer, withDb } from "./support.ts";

const quiet = () => {};

test("bytes pass unchanged, whatever they look like, and each side may stop sending first", async (t) => {
  const { db, connect } = await withDb(t, [], quiet);
  const big = `GET /_chaos/health HTTP/1.1\r\n\r\n\x16\x03\x01${pattern(1e6)}`;
  for (const [i, first] of ["client", "server"].entries()) {
    const client = await connect();
    await until(() => db.wires[i]);
    const [a, b] = first === "client" ? [client, db.wires[i]] : [db.wires[i], client];
    a.socket.end(big, "latin1");
    await until(() => b.ending);
    b.socket.end(big, "latin1");
    await until(() => a.ending);
    assert.deepEqual([a.ending, b.ending, a.text === big, b.text === big], ["FIN", "FIN", true, true]);
  }
});

test("a reset reaches the other side as one", async (t) => {
  const { p, db, connect } = await withDb(t, [], quiet);
  const [first, second] = [await connect(), await connect()];
  first.write("a");
  second.write("b");
  await until(() => db.wires.filter(({ text }) => text).length === 2);
  const [a, b] = ["a", "b"].map((text) => db.wires.find((wire) => wire.text === text));
  first.socket.resetAndDestroy();
  await until(() => a.ending);
  b.socket.resetAndDestroy();
  await until(() => second.ending);
  assert.deepEqual([a.ending, second.ending], ["ECONNRESET", "ECONNRESET"]);
  const entries = await p.entries();
  assert.deepEqual(entries.map(({ outcome }) => outcome), ["client-left", "upstream-error"]);
  assert.match(entries[1].tcp.error, /reset/i);
});

test("a side that does not read holds the other back, also behind a fault", async (t) => {
  const { db, connect, setRules } = await withDb(t, [], (socket) => socket.removeAllListeners("data").pause());
  const chunk = pattern(1 << 20);
  const sentUntilHeld = async (socket) => {
    for (let sent = 0; sent < 100; sent++) {
      const isTaken = await Promise.race([new Promise((done) => socket.write(chunk, () => done(true))), sleep(150)]);
      if (!isTaken) return sent;
    }
    return Infinity;
  };
  const client = await connect();
  client.socket.removeAllListeners("data").pause();
  await until(() => db.wires[0]);
  assert.ok(await sentUntilHeld(db.wires[0].socket) < 60);
  assert.ok(await sentUntilHeld(client.socket) < 60);
  await setRules({ latency: 2000 });
  const held = await connect();
  assert.ok(await sentUntilHeld(held.socket) < 60);
  for (const { socket } of [client, held, ...db.wires]) socket.resetAndDestroy();
  await sleep(150);
});

test("a reset reaches a side that only writes", async (t) => {
  const chunk = new Uint8Array(1 << 20);
  const flood = (socket) => {
    const more = () => socket.write(chunk, (error) => error || more());
    socket.removeAllListeners("data").pause();
    more();
  };
  const { p, db, connect } = await withDb(t, [], flood);
  const passed = async () => (await p.api("open")).connections[0].listed.map((one) => one.fromClient + one.toClient);
  const clients = [];
  for (const i of [0, 1]) {
    clients.push(await connect());
    flood(clients[i].socket);
    await until(() => db.wires[i]);
  }
  await until(async () => `${await passed()}` === `${await sleep(100).then(passed)}`, "full buffers");
  clients[0].socket.resetAndDestroy();
  db.wires[1].socket.resetAndDestroy();
  await until(() => db.wires[0].ending, "the server's error");
  await until(() => clients[1].ending, "the client's error");
  await until(async () => (await passed()).length === 0);
});

test("an exchange is in the journal when its client has the answer, with none of its bytes", async (t) => {
  const { p, db, connect } = await withDb(t, [], (socket) => (socket.write("hi;"), socket.pipe(socket)));
  const client = await connect();
  await until(() => client.text === "hi;");
  await echo(client, "AUTH hunter2");
  const entries = await p.entries();
  assert.deepEqual(
    entries.map((one) => [one.method, one.protocol, one.service, one.outcome, one.requestBytes, one.responseBytes]),
    [["PUSH", "TCP", "db", "forwarded", 0, 3], ["SEND", "TCP", "db", "forwarded", 12, 12]],
  );
  const { bodyHash, status, requestBody, responseBody, host, tcp } = await p.api(`journal/${entries[1].id}`);
  assert.deepEqual([bodyHash, status, requestBody, responseBody], [null, null, null, null]);
  assert.deepEqual([host, tcp], [`127.0.0.1:${db.port}`, entries[0].tcp]);
  assert.deepEqual((await p.api("journal.har")).log.entries, []);
  assert.match((await p.send("/_chaos/journal/2/resend", { method: "POST" })).json.error, /bytes .* are not kept/);
  assert.match((await p.send("/_chaos/send", { json: { path: "/", service: "db" } })).json.error, /TCP service/);

  const open = await p.api("open");
  const [{ total, listed: [{ id, exchanges, fromClient, toClient }] }] = open.connections;
  assert.deepEqual([open.entries, total, id, exchanges, fromClient, toClient], [[], 1, tcp.connection, 2, 12, 15]);
  db.wires[0].socket.write("more");
  await until(() => client.text.endsWith("more"));
  assert.equal((await p.entries()).reduce((sum, one) => sum + one.responseBytes, 0), 19);
  client.socket.end();
  await until(async () => (await p.api("open")).connections[0].total === 0);
});

test("an upstream that is down gives a closed connection, and the journal the cause", async (t) => {
  const { p, db, connect } = await withDb(t);
  await db.close();
  const client = await connect();
  await until(() => client.ending);
  const { outcome, reachedUpstream, tcp, responseBytes } = await p.lastEntry();
  assert.deepEqual([client.ending, client.text, outcome, reachedUpstream], ["FIN", "", "upstream-error", false]);
  assert.equal(responseBytes, 0);
  assert.match(tcp.error, new RegExp(`^no answer from ${db.target}: .*refused`, "i"));
});

test("a reload that moves or removes a service closes its connections, and may make it speak HTTP", async (t) => {
  const { p, connect, port } = await withDb(t);
  const other = await tcpServer(t);
  const old = await connect();
  await echo(old, "a");
  await p.reload({ services: { db: other.target } });
  const moved = await connect();
  await echo(moved, "b");
  assert.match((await p.reload({})).json.warnings[0], new RegExp(`port ${port} .* turns clients away`));
  const late = await connect();
  await until(() => old.ending && moved.ending && late.ending);
  assert.deepEqual([other.wires.map(({ text }) => text), late.text], [["b"], ""]);
  await p.reload({ services: { db: p.up.url } });
  const http = await connect();
  http.write("GET / HTTP/1.1\r\nhost: a\r\n\r\n");
  await until(() => http.text.startsWith("HTTP/1.1 200"));
  await p.reload({ services: { db: other.target } });
  http.write("GET / HTTP/1.1\r\nhost: a\r\n\r\n");
  await until(() => http.text.includes("a reload has made a TCP service"));
  assert.equal(other.wires.length, 1);
});

test("under faults that only delay, both streams stay whole and in order", async (t) => {
  const { connect } = await withDb(t, [
    { when: { probability: 0.3 }, latencyRange: { minMs: 0, maxMs: 15 } },
    { when: { probability: 0.3 }, latencyRange: { minMs: 0, maxMs: 15, phase: "response" } },
    { when: { probability: 0.2 }, slice: { bytes: 3000 } },
    { when: { probability: 0.2 }, throttle: { rate: "5mb", chunkSize: 2000, direction: "both" } },
    { when: { probability: 0.2 }, stall: { afterBytes: 2, ms: 5 } },
  ]);
  await Promise.all(
    range(4).map(async (n) => {
      const client = await connect();
      const messages = range(80).map((i) => `${n}:${i};`.repeat(i % 9 === 0 ? 4000 : 1));
      for (const [i, message] of messages.entries()) {
        client.write(message);
        if (i % 4 !== 0) await sleep(i % 3);
      }
      client.socket.end();
      await until(() => client.ending);
      assert.deepEqual([client.ending, client.text === messages.join("")], ["FIN", true]);
    }),
  );
});

test("a shared journal has the exchanges and their causes", async (t) => {
  if (RUNTIME === "node") return;
  const db = await tcpServer(t);
  const global = forDb({ when: { body: "COMMIT" }, dropConnection: { phase: "response" } });
  const [p] = await cluster(t, 1, { services: { db: db.target }, global });
  const port = await portOfDb(p);
  const client = await dial(t, port);
  await echo(client, "BEGIN");
  client.write("COMMIT");
  await until(() => client.ending);
  await db.close();
  const refused = await dial(t, port);
  await until(() => refused.ending);
  await p.send("/orders");
  await until(async () => (await p.entries()).length === 4);
  assert.deepEqual(
    (await p.entries()).map(({ protocol, outcome, tcp }) => [protocol, outcome, tcp && "error" in tcp]),
    [
      ["TCP", "forwarded", false],
      ["TCP", "dropped", false],
      ["TCP", "upstream-error", true],
      ["HTTP/1.1", "forwarded", undefined],
    ],
  );
});

test("every instance learns what became of an exchange after it was stored, from few rows", async (t) => {
  if (RUNTIME === "node") return;
  const db = await tcpServer(t);
  const services = { db: db.target };
  const [a, b] = await cluster(t, 2, { services, global: forDb({ truncate: { bytes: 1000 } }) });
  const port = await portOfDb(a);
  const states = async (p) => (await p.entries()).map((one) => [one.outcome, one.responseBytes]);
  const total = async () => (await b.entries()).reduce((sum, one) => sum + one.responseBytes, 0);
  // The server keeps talking, since a silence would begin another exchange.
  const listenUntil = async (condition) => {
    const client = await dial(t, port);
    await echo(client, "SUBSCRIBE");
    const timer = setInterval(() => db.wires.at(-1).socket.write("x"), 100);
    await until(condition).finally(() => clearInterval(timer));
    return client;
  };

  const cut = await listenUntil(async () => await total() > 0);
  db.wires[0].socket.write(pattern(2000));
  await until(async () => cut.ending && `${(await states(b)).at(-1)}` === "dropped,1000");
  assert.match((await b.entries()).at(-1).faults[0].detail, /off after 1000 bytes/);

  await a.send("/reload", { json: { services } });
  const totals = new Set();
  const subscriber = await listenUntil(async () => totals.add(await total()).size > 4);
  await until(async () => await total() === cut.text.length + subscriber.text.length);
  using kv = await Deno.openKv(`${t.dir}/kv.db`);
  const rows = await Array.fromAsync(kv.list({ prefix: ["chaos-edge", "data"] }));
  const ids = rows.filter(({ key }) => key[3] === "sockets").map(({ key }) => key[4]);
  assert.deepEqual(ids, [...new Set(ids)]);
});

test("an exchange has a span, which is no error and has nothing of HTTP", async (t) => {
  const [db, collector] = [await tcpServer(t), await t.upstream()];
  const otel = { serviceName: "shop", endpoint: collector.url, flushIntervalMs: 1 };
  const p = await t.proxy({ services: { db: db.target }, otel });
  await echo(await dial(t, await portOfDb(p)), "a");
  await until(() => collector.seen[0]?.body.length);
  const [{ name, status, attributes }] = JSON.parse(collector.seen[0].body).resourceSpans[0].scopeSpans[0].spans;
  assert.deepEqual([name, status.code, attributes.filter(({ key }) => key.startsWith("http"))], ["SEND db", 0, []]);
});
