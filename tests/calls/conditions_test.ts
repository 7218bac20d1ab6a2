import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { connect, exchange, until } from "../support/clients.ts";
import { test } from "../support/world.ts";

const graphql = (query) => ({ json: { query } });
const form = (body) => ({ body, headers: { "content-type": "application/x-www-form-urlencoded" } });

async function statuses(p, requests) {
  const all = [];
  for (const request of requests) all.push((await p.send("/x", request)).status);
  return all;
}

test("when.operation picks one operation, also from a batch, and the entry names it with its host", async (t) => {
  const p = await t.rules({ when: { operation: ["Pay*", "SendMessage"] }, fail: {} });
  const requests = [
    graphql("query Cart { cart }"),
    graphql("mutation PayNow { pay }"),
    { json: [{ query: "query Cart { cart }" }, { query: "mutation Pay { pay }" }] },
    { json: {}, headers: { "x-amz-target": "AmazonSQS.SendMessage" } },
    graphql("mutation Pay {"),
    {},
  ];
  assert.deepEqual(await statuses(p, requests), [200, 503, 503, 503, 200, 200]);
  const entries = await p.entries();
  assert.deepEqual(entries.map(({ operation }) => operation), [
    "Cart",
    "PayNow",
    "Cart,Pay",
    "SendMessage",
    null,
    null,
  ]);
  assert.equal(entries[0].host, `127.0.0.1:${p.up.port}`);
});

test("per: operation keeps a count for each", async (t) => {
  const p = await t.rules({ when: { first: 1, per: "operation" }, fail: {} });
  const requests = ["{ a(n: 1) }", "{ b }", "{ a(n: 2) }", "{ b }"].map(graphql);
  assert.deepEqual(await statuses(p, requests), [503, 503, 200, 200]);
});

test("when.body matches fields of JSON and forms, or text", async (t) => {
  const p = await t.rules(
    { when: { body: { "/card/brand": "am*", cents: 500 } }, fail: { status: 402 } },
    { when: { body: { id: "9007199254740993", gift: true, note: null, price: "5.50" } }, fail: { status: 409 } },
    { when: { body: "café" }, fail: { status: 418 } },
  );
  const exact = (id) => ({ body: `{"id":${id},"gift":true,"note":null,"price":5.5}` });
  assert.deepEqual(
    await statuses(p, [
      { json: { card: { brand: "amex" }, cents: 500 } },
      { json: { card: { brand: "amex" }, cents: 5000 } },
      form("card%5Bbrand%5D=amex&cents=500"),
      exact("9007199254740993"),
      exact("9007199254740992"),
      { body: gzipSync("un café"), headers: { "content-encoding": "gzip" } },
      { body: "{ broken" },
      {},
    ]),
    [402, 200, 402, 409, 200, 418, 200, 200],
  );
});

test("a body that was looked at goes on byte for byte, and one that is too long does not match, and says so", async (t) => {
  const p = await t.rules({ name: "picky", when: { body: "needle" }, fail: {} });
  const long = "needle".repeat(2e5);
  const requests = [
    { body: gzipSync("hay"), headers: { "content-encoding": "gzip" } },
    { body: long },
    { body: long, headers: { "transfer-encoding": "chunked" } },
    { body: gzipSync(long), headers: { "content-encoding": "gzip" } },
  ];
  assert.deepEqual(await statuses(p, requests), [200, 200, 200, 200]);
  assert.ok(requests.every(({ body }, i) => p.up.seen[i].body.toString("latin1") === body.toString("latin1")));
  assert.deepEqual((await p.entries()).map(({ faults }) => faults.map(({ rule, detail }) => `${rule} ${detail}`)), [
    [],
    ["picky skipped: the body is over 1 MiB"],
    ["picky skipped: the body is over 1 MiB"],
    ["picky skipped: the body is over 1 MiB when decompressed"],
  ]);
  assert.match((await p.api("verdict")).warnings[0], /picky never fired.*over 1 MiB/);
  const head = "PUT /x HTTP/1.1\r\nhost: h\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n";
  await exchange(t, p.port, `${head}2\r\nhi\r\n0\r\nX-Sum: 7\r\n\r\n`);
  assert.deepEqual([`${p.up.seen[4].body}`, p.up.seen[4].trailers["x-sum"]], ["hi", "7"]);
});

test("a request whose body no rule needs does not wait for it", async (t) => {
  const p = await t.proxy({
    global: [{ when: { method: "PUT", body: "a" }, fail: {} }],
    routes: { "/amz": [{ when: { operation: "Other" }, fail: {} }] },
  });
  for (const [n, line] of ["/x HTTP/1.1", "/amz HTTP/1.1\r\nx-amz-target: S.Put"].entries()) {
    (await connect(t, p.port)).write(`POST ${line}\r\nhost: h\r\ncontent-length: 9\r\n\r\n{`);
    await until(() => p.up.sockets.size === n + 1);
  }
});
