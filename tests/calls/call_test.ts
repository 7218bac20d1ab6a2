import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { test } from "../support/world.ts";
import { amz, describe, rpc } from "./support.ts";

const OPERATIONS = [
  [{ json: { query: "query Cart { cart }" } }, "Cart", "read"],
  [{ json: { query: "# mutation\n{ total: cart { id } }" } }, "cart", "read"],
  [{ json: { query: "fragment F on T { a } mutation GetRich { ...F }" } }, "GetRich", "write"],
  [{ json: { query: "query A { a } mutation B { b }", operationName: "B" } }, "B", "write"],
  [{ json: [{ query: "query A { a }" }, { query: "query B { b }" }] }, "A,B", "read"],
  [{ json: [{ query: "query A { a }" }, { query: "mutation B { b }" }] }, "A,B", "write"],
  [{ json: { operationName: "GetCart", extensions: { persistedQuery: {} } } }, "GetCart", "read"],
  [{ json: { operationName: "Pay", query: "", extensions: { persistedQuery: {} } } }, "Pay", "write"],
  [{ json: { operationName: "Pay", query: null, id: "abc" } }, "Pay", "write"],
  [{ method: "GET", url: "/graphql?query=query+Cart%7Bcart%7D" }, "Cart", "read"],
  [{ body: "mutation Pay { pay }", headers: { "content-type": "application/graphql" } }, "Pay", "write"],
  [{ body: gzipSync('{"query":"{ a }"}'), headers: { "content-encoding": "gzip" } }, "a", "read"],
  [{ body: '\ufeff{"query":"{ a }"}', headers: { "content-type": "text/plain" } }, "a", "read"],
  [{ json: rpc("tools/list") }, "tools/list", "read"],
  [{ json: rpc("eth_getBalance") }, "eth_getBalance", "read"],
  [{ json: [rpc("get_user"), rpc("listen")] }, "get_user,listen", "write"],
  [{ json: rpc("getOrCreate") }, "getOrCreate", "write"],
  [amz("AmazonSQS.ListQueues"), "ListQueues", "read"],
  [amz("DynamoDB_20120810.BatchGetItem"), "BatchGetItem", "read"],
  [{ form: "Action=SendMessage&Version=2012-11-05" }, "SendMessage", "write"],
  [{ url: "/?Action=DescribeInstances" }, "DescribeInstances", "read"],
  [{ body: "<a/>", headers: { soapaction: '"http://shop.test/GetQuote"' } }, "GetQuote", "read"],
  [{ body: "<a/>", headers: { "content-type": 'application/soap+xml; action="urn:Pay"' } }, "Pay", "write"],
  [{ url: "/shop.Cart/AddItem", body: "\0", headers: { "content-type": "application/grpc-web" } }, "AddItem", "write"],
  [{ json: { query: "red shoes" } }, null, "write"],
  [{ json: { query: "query {" } }, null, "write"],
  [{ json: { query: "{a".repeat(1e5) } }, null, "write"],
  [{ json: { query: { match: "a" }, method: "card" } }, null, "write"],
  [{ json: '{"query": "{ a }"' }, null, "write"],
  [{ body: "not gzip", headers: { "content-encoding": "gzip" } }, null, "write"],
  [{ method: "GET", url: "/search?query=shoes" }, null, "read"],
  [{ method: "PUT" }, null, "repeatable"],
  [{ url: "/quote?q=1", verdict: { reads: ["POST /quote"] } }, null, "read"],
  [{ json: [rpc("priceCart"), rpc("getCart")], verdict: { reads: ["price*"] } }, "priceCart,getCart", "read"],
  [{ json: [rpc("priceCart"), rpc("pay")], verdict: { reads: ["price*"] } }, "priceCart,pay", "write"],
  [{ json: rpc("tools/call"), verdict: { reads: ["tools/call"] } }, "tools/call", "read"],
  [{ json: { query: "mutation Quote { a }" }, verdict: { reads: ["Quote"] } }, "Quote", "read"],
  [{ verdict: { reads: ["*"] } }, null, "read"],
];

test("a request's operation, and whether it writes", () => {
  for (const [i, [request, operation, effect]] of OPERATIONS.entries()) {
    const call = describe(request);
    assert.deepEqual([call.operation, call.effect], [operation, effect], `row ${i}`);
  }
});

const multipart = (boundary, fields) => ({
  headers: { "content-type": `multipart/form-data; boundary=${boundary}` },
  body:
    Object.entries(fields).map(([name, value]) =>
      `--${boundary}\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`
    ).join("") + `--${boundary}--\r\n`,
});

test("a key is found wherever APIs put it, and a fresh one leaves the call the same", () => {
  const places = [
    (key) => ({ headers: { "X-Idempotency-Key": key } }),
    (key) => ({ headers: { "PayPal-Request-Id": key } }),
    (key) => ({ headers: { "Repeatability-Request-ID": key } }),
    (key) => ({ headers: { "X-Order-Ref": key }, verdict: { idempotencyKeys: ["x-order-ref"] } }),
    (key) => ({ url: `/x?a=1&idempotencyKey=${key}` }),
    (key) => ({ form: `Action=RunInstances&ClientToken=${key}` }),
    (key) => ({ form: `order%5Bref%5D=${key}`, verdict: { idempotencyKeys: ["/order/ref"] } }),
    (key) => ({ json: { cents: 5, idempotency_key: key } }),
    (key) => ({ json: { order: { ref: key } }, verdict: { idempotencyKeys: ["/order/ref"] } }),
    (key) => ({ json: { query: "mutation { pay }", variables: { input: { idempotencyKey: key } } } }),
    (key) => ({ ...amz("SQS.SendMessageBatch"), json: { Entries: [{ MessageDeduplicationId: key }] } }),
    (key) => ({ url: `/compute/v1/projects/p/zones/z/instances?requestId=${key}` }),
    (key) => ({ json: { requestId: key }, headers: { "x-goog-api-client": "gl-node" } }),
    (key) => ({ headers: { authorization: aws4("a", 1), "X-Amz-Client-Token": key } }),
    (key) => amz("ECS.RunTask", { clientToken: key }),
    (key) => ({ json: { ...rpc("tools/call"), params: { name: "pay", arguments: { idempotency_key: key } } } }),
    (key) => multipart("b", { file: "x".repeat(2e6), idempotency_key: key }),
  ];
  for (const place of places) {
    const [a, again, b] = ["a", "a", "b"].map((key) => describe(place(key)));
    assert.ok(a.callId && a.callId === b.callId && a.keys.length === 1, String(place));
    assert.deepEqual([a.keys[0] === again.keys[0], a.keys[0] === b.keys[0]], [true, false], String(place));
  }
  assert.deepEqual(describe({ json: { idempotent: true, idempotency_key: "" } }).keys, []);
});

test("a token that authenticates is no key, and nor is an id that only traces", () => {
  for (
    const request of [{ headers: { "Client-Token": "a" } }, { json: { ClientToken: "a" } }, { url: "/x?requestId=a" }, {
      url: "/api/v4/projects/1/issues?request_id=a",
    }, { headers: { "X-Request-Id": "a", "x-goog-api-client": "gl-node" } }]
  ) {
    assert.deepEqual(describe(request).keys, [], JSON.stringify(request));
  }
});

const ago = (seconds) => new Date(Date.now() - seconds * 1000);

test("a time that is data makes another call", () => {
  const times = [
    (n) => ({ json: { startsAt: ago(-3600 * n) } }),
    (n) => ({ json: { timestamp: ago(3600 * n) } }),
    (n) => ({ json: { orderId: +ago(n) } }),
    (n) => ({ json: { note: `at ${ago(n).toISOString()}` } }),
    (n) => ({ json: { phone: 1202555010 + n } }),
    (n) => ({ method: "GET", url: `/x?since=${+ago(n)}` }),
    (n) => ({ url: "/search", json: { until: ago(n) } }),
  ];
  for (const make of times) assert.notEqual(describe(make(1)).callId, describe(make(2)).callId, String(make));
});

const aws4 = (key, n) => `AWS4-HMAC-SHA256 Credential=${key}/2030010${n}/r/sqs/aws4_request, Signature=${n}`;

/** Each takes what a client renews, and then what makes it another call. */
const RENEWED = [
  (n, m) => ({ headers: { authorization: aws4(m, n) } }),
  (n, m) => ({ headers: { authorization: `OAuth oauth_nonce="${n}", oauth_signature="${n}", oauth_token="${m}"` } }),
  (n, m) => ({ headers: { authorization: `SharedKey account${m}:${n}` } }),
  (n, m) => ({ url: `/x?X-Amz-Credential=${m}%2F2030010${n}&X-Amz-Date=${n}&X-Amz-Signature=${n}` }),
  (n, m) => ({ form: `amount=${m}&timestamp=${n}&signature=${n}` }),
  (n, m) => ({ json: { ...rpc("pay", n), params: [m] } }),
  (n, m) => ({ json: [rpc("pay", n), rpc(`pay${m}`, n + 1)] }),
  (n, m) => ({ json: `{"idempotency_key":"${n}","id":900719925474099300${m}}` }),
  (n, m) => ({ json: { meta: { sentAt: n }, m }, verdict: { ignoreFields: ["/meta/sentAt"] } }),
  (n, m) => ({ url: `/x?m=${m}&_=${n}`, headers: { cookie: `s=${n}` }, verdict: { ignoreFields: ["_", "Cookie"] } }),
  (n, m) => ({ json: { m, meta: { at: ago(n) } } }),
  (n, m) => ({ json: `{"m": ${m}, "created": "${ago(n).toISOString().slice(0, -1).replace("T", " ")}123"}` }),
  (n, m) => ({ json: { m, ts: ago(n) / 1000 } }),
  (n, m) => ({ json: { m, sent_at: `2001-01-01T00:00:0${n}Z` } }),
  (n, m) => ({ form: `m=${m}&time=${encodeURIComponent(ago(n).toISOString())}` }),
  (n, m) => ({ url: `/x?m=${m}&_=${+ago(n)}` }),
  (n, m) => multipart("b", { m, at: +ago(n) }),
  (n, m) => ({ json: { ...rpc("tools/call", n), params: { name: `pay${m}`, _meta: { progressToken: n } } } }),
  (_, m) => ({ headers: { "Client-Token": `${m}` } }),
  (_, m) => amz(`SQS.Purge${m}`),
  (_, m) => ({ body: "<a/>", headers: { soapaction: `urn:Pay${m}` } }),
  (n, m) => multipart(`boundary${n}`, { note: "hi", file: `${m}`.repeat(2e6) }),
  (n, m) => multipart("x".repeat(20 + n), { note: m }),
  (n, m) => ({ body: gzipSync(`{"m":${m}}`, { level: n * 4 }), headers: { "content-encoding": "gzip" } }),
];

test("what clients renew leaves a call the same, and anything else makes another", () => {
  for (const make of RENEWED) {
    const [first, retry, other] = [[1, 1], [2, 1], [1, 2]].map(([n, m]) => describe(make(n, m)).callId);
    assert.deepEqual([first === retry, first === other], [true, false], String(make));
  }
  const ids = [1, 2].flatMap((
    n,
  ) => [{ form: `timestamp=${n}` }, { json: { id: n } }, { headers: { authorization: `Bearer ${n}` } }]);
  assert.equal(new Set(ids.map((request) => describe(request).callId)).size, 6);
});

test("a key is found after any number of empty ones", () => {
  const nulls = Object.fromEntries(Array.from({ length: 40_000 }, (_, i) => [`idempoten${i}`, null]));
  assert.equal(describe({ json: { ...nulls, idempotency_key: "a" } }).keys.length, 1);
  assert.equal(describe({ form: `?a&${"&".repeat(1e6)}idempotency_key=a` }).keys.length, 1);
});

test("a multipart body is the same call however it is split", () => {
  const fields = fc.dictionary(
    fc.stringMatching(/^[a-z]{1,5}$/),
    fc.string().chain((text) => fc.constantFrom(text, text.repeat(900))),
  );
  fc.assert(
    fc.property(fields, fc.integer({ min: 1, max: 5000 }), (given, pieces) => {
      assert.equal(
        describe({ ...multipart("0aZ91", given), pieces }).callId,
        describe(multipart("7bY-2-q", given)).callId,
      );
    }),
    { seed: 5, numRuns: 100 },
  );
});
