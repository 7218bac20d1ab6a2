import assert from "node:assert/strict";
import tls from "node:tls";
import { pattern, sleep, until } from "../support/clients.ts";
import { fakeClock, test } from "../support/world.ts";
import { dial, echo, forDb, portOfDb, tcpServer, withDb } from "./support.ts";

const details = (entries) => entries.map(({ faults }) => faults.map(({ detail }) => detail).join());

test("the answer to one message is lost after the upstream got it, even if its text comes in two reads", async (t) => {
  const rule = { when: { body: "COMMIT" }, dropConnection: { phase: "response", mode: "reset" } };
  const answerLines = (socket) => socket.on("data", (data) => `${data}`.endsWith(";") && socket.write("ok"));
  const { p, db, connect } = await withDb(t, [rule], answerLines);
  const client = await connect();
  client.write("INSERT COM;");
  await until(() => client.text === "ok");
  client.write("MIT; COM");
  await until(() => db.wires[0].text.endsWith("; COM"));
  client.write("MIT;");
  await until(() => client.ending && db.wires[0].ending);
  assert.deepEqual([client.text, client.ending, db.wires[0].ending], ["ok", "ECONNRESET", "ECONNRESET"]);
  const { outcome, reachedUpstream, spoiled, faults } = await p.lastEntry();
  assert.deepEqual([outcome, reachedUpstream, spoiled, faults.length], ["dropped", true, true, 1]);
  assert.equal(db.wires[0].text, "INSERT COM;MIT; COMMIT;");
  assert.deepEqual(await p.api("verdict"), { ok: true, findings: [], warnings: [] });
});

test("an answer that is to be lost is, although another message has followed its own", async (t) => {
  const rules = [{ when: { body: "COMMIT" }, dropConnection: { phase: "response" } }, { latency: 1 }];
  const { db, connect } = await withDb(t, rules, () => {});
  const client = await connect();
  client.write("COMMIT;");
  await until(() => db.wires[0]?.text);
  client.write("BEGIN;");
  await until(() => db.wires[0].text === "COMMIT;BEGIN;");
  db.wires[0].socket.write("ok;ok;");
  await until(() => client.ending);
  assert.deepEqual([client.text, client.ending], ["", "FIN"]);
});

test("counts go by exchanges, and a rule that does not name the service leaves it alone", async (t) => {
  const { p, db, services, connect } = await withDb(t);
  const global = [{ fail: { status: 503 } }, ...forDb({ when: { skip: 2, first: 1 }, dropConnection: {} })];
  assert.deepEqual((await p.reload({ services, global })).json.warnings, []);
  const client = await connect();
  for (const text of ["a", "b"]) await echo(client, text);
  client.write("c");
  await until(() => client.ending && db.wires[0].ending);
  assert.deepEqual([client.ending, db.wires[0].text, (await p.send("/x")).status], ["FIN", "ab", 503]);
  await echo(await connect(), "d");
});

test("a reload reaches an open connection, and each of two messages in flight waits in full", async (t) => {
  const { p, connect, setRules } = await withDb(t);
  const client = await connect();
  await echo(client, "a");
  await setRules({ latency: 150 });
  client.write("b");
  await until(async () => (await p.api("open")).entries[0]?.state === "held" || client.text === "ab");
  const sent = performance.now();
  client.write("c");
  await until(() => client.text === "abc");
  assert.ok(performance.now() - sent >= 145);
  assert.deepEqual(details(await p.entries()), ["", "waited 150 ms", "waited 150 ms"]);
});

test("what a server says unasked takes the rules then in force", async (t) => {
  const { p, db, connect, setRules } = await withDb(t);
  const client = await connect();
  await echo(client, "SUBSCRIBE");
  await setRules({ dropConnection: {} });
  db.wires[0].socket.write("message");
  await until(() => client.ending);
  const { method, outcome } = await p.lastEntry();
  assert.deepEqual([client.text, method, outcome], ["SUBSCRIBE", "PUSH", "dropped"]);
});

test("more of an answer meets no rule again, and what follows a silence does", async (t) => {
  const { p, db, connect } = await withDb(t, [{ when: { skip: 1 }, dropConnection: {} }], () => {});
  const client = await connect();
  client.write("SUBSCRIBE");
  await until(() => db.wires[0]?.text);
  client.socket.once("data", () => db.wires[0].socket.write("b"));
  db.wires[0].socket.write("a");
  await until(() => client.text === "ab" || client.ending);
  await sleep(1100);
  db.wires[0].socket.write("c");
  await until(() => client.ending);
  assert.deepEqual((await p.entries()).map(({ method, responseBytes }) => [method, responseBytes]), [
    ["SEND", 2],
    ["PUSH", 0],
  ]);
});

test("a time window reaches a stream that never pauses, in either direction", async (t) => {
  const [db, clock] = [await tcpServer(t, () => {}), fakeClock()];
  const global = forDb({ when: { afterMs: 5000 }, dropConnection: {} });
  const port = await portOfDb(await t.library({ services: { db: db.target }, global }, { now: clock.now }));
  const sender = await dial(t, port);
  sender.write("a");
  await until(() => db.wires[0]?.text);
  const subscriber = await dial(t, port);
  await until(() => db.wires[1]);
  db.wires[1].socket.write("a");
  await until(() => subscriber.text);
  clock.ms += 5000;
  sender.write("b");
  db.wires[1].socket.write("b");
  await until(() => sender.ending && subscriber.ending);
  assert.deepEqual([db.wires[0].text, subscriber.text], ["a", "a"]);
});

test("after a hang nothing passes, since a later answer would be taken for the lost one", async (t) => {
  const { p, db, connect } = await withDb(t, [{ when: { body: "GET a" }, hang: {} }], () => {});
  const client = await connect();
  client.write("GET a");
  await until(async () => (await p.api("open")).connections[0].listed[0]?.silenced);
  await new Promise((done) => client.socket.write(pattern(2e7), done));
  db.wires[0].socket.end("bye");
  await sleep(50);
  assert.deepEqual([client.text, client.ending, db.wires[0].text], ["", undefined, ""]);
  client.socket.end();
  await until(() => db.wires[0].ending);
  const [{ outcome, spoiled }, ...others] = await p.entries();
  assert.deepEqual([outcome, spoiled, others], ["client-left", true, []]);
});

test("a hang that ends closes the connection, with what came behind it unsent", async (t) => {
  const { db, connect } = await withDb(t, [{ when: { first: 1 }, hang: 100 }]);
  const client = await connect();
  client.write("a");
  await sleep(20);
  client.write("b");
  await until(() => client.ending && db.wires[0]?.ending);
  assert.deepEqual([client.text, db.wires[0].text], ["", ""]);
});

test("the faults of a body act on an answer", async (t) => {
  const { p, connect, setRules } = await withDb(t);
  const cases = [
    [{ truncate: { bytes: 4 } }, "0123", "dropped", /off after 4 bytes/],
    [{ truncate: { fraction: 0.5 } }, "01234", "dropped", /off after 5 bytes/],
    [{ stall: { afterBytes: 2, ms: 20 } }, "0123456789", "forwarded", /paused for 20 ms/],
    [{ slice: { bytes: 4 } }, "0123456789", "forwarded", /3 pieces/],
    [{ throttle: { rate: 500, direction: "request" } }, "0123456789", "forwarded", /paced/],
  ];
  for (const [rule, text, outcome, detail] of cases) {
    await setRules(rule);
    const client = await connect();
    client.write("0123456789");
    await until(() => outcome === "dropped" ? client.ending : client.text === text);
    const entry = await p.lastEntry();
    assert.deepEqual([client.text, entry.outcome, entry.responseBytes], [text, outcome, text.length]);
    assert.match(entry.faults[0].detail, detail);
  }
});

test("a paused exchange shows no bytes, and takes only a fault that applies", async (t) => {
  for (const phase of ["request", "response"]) {
    const { p, connect } = await withDb(t, [{ pause: { phase } }]);
    const client = await connect();
    client.write("AUTH hunter2");
    await until(async () => (await p.api("open")).entries[0]?.state === "paused");
    const [{ id }] = (await p.api("open")).entries;
    const { requestBody, responseBody, status } = await p.api(`open/${id}`);
    assert.deepEqual([requestBody, responseBody, status], [null, null, null]);
    const release = (json) => p.send(`/_chaos/open/${id}/release`, { json });
    assert.match((await release({ fail: { status: 500 } })).json.error, /fail needs HTTP/);
    await release({});
    await until(() => client.text === "AUTH hunter2");
    assert.equal((await p.lastEntry()).outcome, "forwarded");
  }
});

test("when.body says that it cannot see inside TLS", async (t) => {
  const { p, db, port } = await withDb(t, [{ when: { body: "COMMIT" }, dropConnection: {} }], () => {});
  const client = tls.connect({ port, host: "127.0.0.1", servername: "db.test" }).on("error", () => {});
  t.defer(() => client.destroy());
  await until(() => db.wires[0]?.text.includes("db.test"));
  db.wires[0].socket.end();
  await until(async () => await p.lastEntry());
  assert.match((await p.lastEntry()).faults[0].detail, /cannot see inside the TLS/);
  assert.match((await p.api("verdict")).warnings[0], /never fired.*TLS/);
});

test("and says so too if the hello came in one read with what asked for TLS", async (t) => {
  const { p, connect } = await withDb(t, [{ when: { body: "COMMIT" }, dropConnection: {} }]);
  const client = await connect();
  await echo(client, "STARTTLS\x16\x03\x01\x00\x06\x01\x00\x00\x02\x03\x03");
  await echo(client, `\x17\x03\x03\x00\x20${"x".repeat(32)}`);
  assert.match(details(await p.entries())[1], /cannot see inside the TLS/);
});
