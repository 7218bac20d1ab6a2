import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { connect } from "../../src/client.ts";
import { BodyRing } from "../../src/engine/journal/body_ring.ts";
import { Flow } from "../../src/engine/journal/flow.ts";
import { Journal } from "../../src/engine/journal/journal.ts";
import { pattern, range } from "../support/clients.ts";
import { respond, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const lastDetail = async (p) => connect(p.url).entry((await p.lastEntry()).id);
const TEXT = { "content-type": "text/plain" };
const GZIP = { ...TEXT, "content-encoding": "gzip" };

test("an entry has what the client sent and got, decompressed and redacted, and traffic is untouched", async (t) => {
  const answer = brotliCompressSync('{"error":"no stock","token":"hunter2"}');
  const p = await t.proxy({}, { reply: respond({ "content-encoding": "br" }, answer, 422) });
  const body = gzipSync('{"sku":"é","pwd":"hunter2"}');
  const got = await p.send("/x", { body, headers: { "content-encoding": "gzip" } });
  assert.deepEqual([p.up.seen[0].body, got.body], [body, answer]);
  const { requestBody, responseBody, requestBytes, responseBytes } = await lastDetail(p);
  assert.deepEqual([requestBody, responseBody, requestBytes, responseBytes], [
    { text: '{"sku":"é","pwd":"[redacted]"}', size: 28, truncated: false },
    { text: '{"error":"no stock","token":"[redacted]"}', size: 38, truncated: false },
    body.length,
    answer.length,
  ]);
  for (const route of ["journal", "journal.har"]) assert.doesNotMatch((await p.send(`/_chaos/${route}`)).text, /stock/);
  const [{ request, response }] = (await p.api("journal.har?bodies=true")).log.entries;
  assert.deepEqual([request.postData.text, response.content.text], [requestBody.text, responseBody.text]);
  for (const [id, status] of [[2, 404], ["x", 400]]) {
    assert.equal((await p.send(`/_chaos/journal/${id}`)).status, status);
  }
});

test("binary, huge and malformed bodies are given for what they are", async (t) => {
  const noise = randomBytes(100_000).toString("hex");
  const bytes = Buffer.from('\xff\0{"token":"hunter2"}', "latin1");
  const replies = {
    "/binary": respond({}, bytes),
    "/huge": respond(TEXT, `a${"é".repeat(2e6)}`),
    "/long-gzip": respond(GZIP, gzipSync(noise)),
    "/bomb": respond(GZIP, gzipSync(Buffer.alloc(2e7, "a"))),
    "/mislabelled": respond(GZIP, "plain after all"),
    "/unknown": respond({ "content-encoding": "lz4" }, bytes),
    "/latin": respond({ "content-type": "text/plain; charset=latin1" }, Buffer.from("é", "latin1")),
    "/bom": respond(TEXT, "\ufeff{}"),
    "/stream": trickle(TEXT, ["a", "b", "c"]),
  };
  const p = await t.proxy({}, { reply: (res, { url }) => replies[url](res) });
  const got = async (path) => (await p.send(path), (await lastDetail(p)).responseBody);
  assert.equal(atob((await got("/binary")).base64), '\xff\0{"token":"[redacted]"}');
  assert.deepEqual(await got("/huge"), { text: `a${"é".repeat(16_383)}`, size: 4e6 + 1, truncated: true });
  const [long, bomb] = [await got("/long-gzip"), await got("/bomb")];
  assert.ok(long.truncated && long.text.length > 30_000 && noise.startsWith(long.text));
  assert.deepEqual([bomb.truncated, bomb.text.length], [true, 1024 * 1024]);
  assert.deepEqual(await got("/mislabelled"), {
    text: "plain after all",
    size: 15,
    truncated: false,
    note: "it does not decompress",
  });
  assert.match(JSON.stringify(await got("/unknown")), /"text":"".*"truncated":true.*encoded as lz4/);
  assert.equal((await got("/bom")).text, "\ufeff{}");
  assert.deepEqual([(await got("/latin")).text, (await got("/stream")).text], ["é", "abc"]);
});

test("bodies are captured unasked only where nobody else can read them, and a lane follows the default", async (t) => {
  const headers = { authorization: "Bearer t" };
  const p = await t.proxy({}, { token: "t" });
  const captured = async (lane) => {
    await p.send(lane ? `/_chaos/via/${lane}/x` : "/x", { body: "hello" });
    const query = lane ? `?lane=${lane}` : "";
    const { id } = (await p.send(`/_chaos/journal${query}`, { headers })).json.entries.at(-1);
    return (await p.send(`/_chaos/journal/${id}${query}`, { headers })).json.requestBody?.text;
  };
  assert.equal(await captured(), undefined);
  await p.reload({ capture: { body_bytes: "3b" } }, headers);
  await p.lane("follows", {}, headers);
  await p.lane("off", { capture: { bodyBytes: 0 } }, headers);
  assert.deepEqual([await captured(), await captured("follows"), await captured("off")], ["hel", "hel", undefined]);
  assert.match((await p.reload({ capture: { bodyBytes: "2MiB" } }, headers)).json.error, /1 MiB at most/);
});

test("with a store, the instance that served a request has its bodies if asked, and nothing can pause", async (t) => {
  const p = await t.serve(["--target", "demo", "--store", "kv.db"]);
  await p.send("/orders", { body: "unasked" });
  assert.equal((await lastDetail(p)).requestBody, null);
  await p.reload({ capture: { bodyBytes: 99 } });
  await p.send("/orders", { body: "asked" });
  const { requestBody, requestBytes } = await lastDetail(p);
  assert.deepEqual([requestBody.text, requestBytes], ["asked", 5]);
  assert.match((await p.reload({ global: ["pause"] })).json.error, /pause needs the instance/);
  assert.equal((await p.send("/_chaos/open/1/release", { json: {} })).status, 409);
});

test("HAR's sizes are those of the bytes that were sent", async (t) => {
  const packed = gzipSync(pattern(5000));
  const replies = {
    "/head": respond({ "content-length": 9, ...GZIP }, ""),
    "/304": (res) => res.writeHead(304, { "content-length": 9 }).end(),
    "/chunked": trickle(TEXT, ["ab", "cde"]),
    "/gzip": respond(GZIP, packed),
  };
  const p = await t.proxy({}, { reply: (res, { url }) => replies[url](res) });
  await p.send("/head", { method: "HEAD" });
  await p.send("/304");
  await p.send("/chunked", { body: "four", headers: { "transfer-encoding": "chunked" } });
  await p.send("/gzip");
  await p.reload({ capture: { bodyBytes: 0 } });
  await p.send("/gzip");
  const { entries } = (await p.api("journal.har")).log;
  assert.deepEqual(
    entries.map(({ request, response }) => [request.bodySize, response.bodySize, response.content.size]),
    [
      [0, 0, 0],
      [0, 0, 0],
      [4, 5, 5],
      [0, packed.length, 5000],
      [0, packed.length, -1],
    ],
  );
});

test("bodies that arrive side by side stay apart, and the newest take the place of the oldest", () => {
  const ring = new BodyRing(() => {}, 10);
  const [old, a, b] = range(3).map(() => new Flow(ring, 4));
  for (const [flow, text] of [[old, "xyz"], [a, "a"], [b, "bb"], [a, "A"], [a, "AAA"], [b, "BB"]]) {
    flow.add(Buffer.from(text));
  }
  assert.deepEqual([old.read(), `${a.read()}`, a.bytes, `${b.read()}`], [undefined, "aAAA", 5, "bbBB"]);
});

test("bodies count towards the journal's budget", () => {
  const log = new Journal(10_000).open();
  for (const _ of range(10)) log.add({ url: "", requestHeaders: [], responseHeaders: [], results: [] });
  new Flow(log.bodies, 8000).add(pattern(9000));
  assert.equal(log.after().length, 4);
});

test("a ring starts small, and keeps what it holds when it grows", () => {
  const ring = new BodyRing(() => {});
  const [small, large] = [new Flow(ring, 10), new Flow(ring, 500_000)];
  small.add(pattern(10));
  assert.ok(ring.read(0, 1)[0].buffer.byteLength < 500_000);
  large.add(pattern(500_000));
  assert.deepEqual([small.read(), large.read()].map((bytes) => Buffer.from(bytes)), [pattern(10), pattern(500_000)]);
});
