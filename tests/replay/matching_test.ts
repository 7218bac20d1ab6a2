import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "../support/world.ts";
import { answersTo, entry, harOf, replaying } from "./support.ts";

const MISS = "not-recorded";

test("a request is matched by its method, path, query, operation and body, in any order", async (t) => {
  const p = await replaying(t, [
    entry("GET /job?b=2&a=1", "running"),
    entry("GET /job?b=2&a=1", "done"),
    entry("POST /pay", "five", { json: { amount: 5, to: "x", idempotencyKey: "k-1" } }),
    entry("POST /", "sqs", { json: {}, sent: { headers: [{ name: "x-amz-target", value: "AmazonSQS.ListQueues" }] } }),
    entry("GET /file?X-Amz-Date=20200101T000000Z&X-Amz-Signature=abc", "signed"),
  ]);
  const job = "/job?a=1&b=2";
  assert.deepEqual(await answersTo(p, job, job, job, "/job?a=1"), ["running", "done", "done", MISS]);
  const pay = (amount) => ["/pay", { json: { to: "x", idempotencyKey: "other", amount } }];
  const aws = (name) => ["/", { json: {}, headers: { "x-amz-target": `AmazonSQS.${name}` } }];
  const signed = "/file?X-Amz-Signature=xyz&X-Amz-Date=20300101T000000Z";
  assert.deepEqual(
    await answersTo(p, pay(5), pay(6), aws("ListQueues"), aws("PurgeQueue"), signed),
    ["five", MISS, "sqs", MISS, "signed"],
  );
  const { status, text } = await p.send(...pay(6));
  assert.equal(status, 502);
  assert.match(text, /no answer to POST \/pay: the nearest is entry 3, POST api.test\/pay, which has another body/);
});

test("a client's fresh ids take the recorded ones' places, in later answers too", async (t) => {
  const [a, b, issued, x, y] = Array.from({ length: 5 }, () => randomUUID());
  const p = await replaying(t, [
    entry("POST /carts", `first ${a} ${issued}`, { json: { id: a }, headers: { location: `/carts/${a}` } }),
    entry("POST /carts", `second ${b}`, { json: { id: b } }),
    entry(`GET /carts/${a}`, "cart a"),
    entry(`GET /carts/${b}`, "cart b"),
    entry("GET /carts", `${a},${b}`),
    entry(`DELETE /receipts/${issued}`, "deleted"),
  ]);
  const first = await p.send("/carts", { json: { id: x } });
  assert.deepEqual([first.text, first.headers.location], [`first ${x} ${issued}`, `/carts/${x}`]);
  assert.deepEqual(
    await answersTo(p, ["/carts", { json: { id: y } }], `/carts/${y}`, `/carts/${x}`, "/carts"),
    [`second ${y}`, "cart b", "cart a", `${x},${y}`],
  );
  const remove = (id) => [`/receipts/${id}`, { method: "DELETE" }];
  assert.deepEqual(
    await answersTo(p, `/carts/${randomUUID()}`, remove(randomUUID()), remove(issued)),
    [MISS, MISS, "deleted"],
    "no success is made up for a thing that was never recorded",
  );
});

test("a time that follows the clock is left aside, and any other is data", async (t) => {
  const at = "2024-03-01T10:00:00.000Z";
  const p = await replaying(t, [
    entry("POST /log", `at ${at}`, { at, json: { at } }),
    entry("POST /book", "booked", { at, json: { from: "2024-06-01T09:00:00Z" } }),
  ]);
  const now = new Date().toISOString();
  assert.deepEqual(
    await answersTo(p, ["/log", { json: { at: now } }], ["/book", { json: { from: "2024-06-02T09:00:00Z" } }]),
    [`at ${now}`, MISS],
  );
});

test("a JSON-RPC answer gets its request's id", async (t) => {
  const call = (id) => ({ jsonrpc: "2.0", id, method: "get" });
  const p = await replaying(t, [entry("POST /", '{"id":1,"result":{"id":1}}', { json: call(1) })]);
  assert.deepEqual((await p.send("/", { json: call(9) })).json, { id: 9, result: { id: 1 } });
});

test("an answer that a fault lost is given again, and each lane has its own turns", async (t) => {
  const global = [{ when: { first: 1 }, dropConnection: { phase: "response" } }];
  const p = await replaying(t, [entry("GET /cart", "empty"), entry("GET /cart", "full")], { global });
  await p.lane("one");
  const inLane = ["/cart", { headers: { "x-chaos-lane": "one" } }];
  assert.deepEqual(await answersTo(p, "/cart", "/cart", "/cart", inLane), ["", "empty", "full", "empty"]);
});

test("stubs come first and a target last, and a host gets only its own entries and never the network", async (t) => {
  const replay = t.file("hosts.har", harOf([entry("GET https://a.test/x", "a"), entry("GET https://b.test/y", "b")]));
  const services = { all: { host: "*.test", replay } };
  const p = await t.proxy({ replay, services, stubs: { "/y": { body: "stub" } } });
  assert.deepEqual(
    await answersTo(p, "/x", "/y", "http://a.test/x", "http://b.test/x", "http://b.test/y"),
    ["a", "stub", "a", MISS, "b"],
  );
  await p.send("/z", { json: { n: 1 } });
  assert.deepEqual(p.up.seen.map(({ url, body }) => url + body), ['/z{"n":1}']);
});

test("the edge listener has stubs and a recording, and a posted config names no other file", async (t) => {
  const [replay, other] = ["api.har", "other.har"].map((name) =>
    t.file(name, harOf([entry("POST /x", name, { json: {} })]))
  );
  const config = t.file("c.json", JSON.stringify({ replay, stubs: { "/s": { body: "stub" } } }));
  const p = await t.serve(["--config", config, "--listener", "edge"]);
  assert.deepEqual(await answersTo(p, ["/x", { json: {} }], "/s", "/none"), ["api.har", "stub", MISS]);
  for (const refused of [await p.reload({ replay: other }), await p.lane("one", { replay: `${other}.missing` })]) {
    assert.equal(refused.status, 400);
    assert.match(refused.text, /may name only the files that the config file names/);
    assert.doesNotMatch(refused.text, /there is no file/);
  }
  assert.ok((await p.lane("one", { replay })).status < 300);
});
