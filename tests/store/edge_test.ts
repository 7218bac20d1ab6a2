import assert from "node:assert/strict";
import zlib from "node:zlib";
import { openSocket, pattern, until } from "../support/clients.ts";
import { EDGE_MAIN as main, RUNTIME } from "../support/processes.ts";
import { respond, standardReply, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

async function edge(t, config, reply) {
  const up = await t.upstream(reply);
  t.file("chaos.yaml", JSON.stringify({ target: up.url, ...config }));
  return { ...await t.serve(["--listener", "edge"], { main }), up };
}

test("edge: bodies, statuses, redirects and cookies pass, and headers always describe the bytes", async (t) => {
  const codings = {
    gzip: [zlib.gzipSync, zlib.gunzipSync],
    br: [zlib.brotliCompressSync, zlib.brotliDecompressSync],
    deflate: [zlib.deflateSync, zlib.inflateSync],
  };
  const p = await edge(t, {}, (res, req) => {
    const coding = req.url.slice(1);
    if (coding in codings) {
      return respond({ "content-encoding": coding, "content-type": "text/plain" }, codings[coding][0](pattern(999)))(
        res,
      );
    }
    return req.url === "/moved"
      ? respond({ location: "/x", "set-cookie": ["a=1", "b=2"] }, "", 302)(res)
      : standardReply(res, req);
  });
  for (const coding in codings) {
    for (
      const headers of [{}, { "accept-encoding": "gzip, br, deflate" }, {
        "accept-encoding": coding,
        range: "bytes=0-",
      }]
    ) {
      const got = await p.send(`/${coding}`, { headers });
      assert.ok(
        (codings[got.headers["content-encoding"]]?.[1](got.body) ?? got.body).equals(pattern(999)) && got.complete,
        coding,
      );
    }
  }
  const [large, moved] = [await p.send("/bytes?n=3000000", { body: pattern(3e6) }), await p.send("/moved")];
  assert.ok(large.body.equals(pattern(3e6)) && p.up.seen.at(-2).body.equals(pattern(3e6)));
  assert.deepEqual([moved.status, moved.headers["set-cookie"]], [302, ["a=1", "b=2"]]);
  assert.equal((await p.send("/bytes?n=7", { method: "HEAD" })).headers["content-length"], "7");
  assert.deepEqual(new Set((await p.entries()).map(({ outcome }) => outcome)), new Set(["forwarded"]));
});

test("edge: what needs a socket is a broken 502, and is named; a truncation is exact", async (t) => {
  const routes = {
    "/drop": [{ name: "gone", dropConnection: {} }],
    "/noise": [{ corrupt: { mode: "noise" } }],
    "/chunk": [{ corrupt: { mode: "chunk" } }],
    "/cut": [{ truncate: { bytes: 5 } }],
  };
  const p = await edge(t, { routes });
  for (const path of ["/drop", "/noise"]) {
    assert.deepEqual(await p.send(path).then(({ status, complete }) => [status, complete]), [502, false], path);
  }
  assert.equal((await p.send("/chunk")).complete, false);
  assert.deepEqual(await p.send("/cut").then(({ text, complete }) => [text, complete]), ['{"met', false]);
  assert.deepEqual((await p.api("health")).approximated.map(({ fault }) => fault), [
    "dropConnection",
    "corrupt",
    "corrupt",
  ]);
  assert.match(p.run.output, /gone: dropConnection is approximated/);
  assert.doesNotMatch(p.run.output, /^\s+at /m);
});

test("edge: a client that leaves cancels a wait and a stream", async (t) => {
  const p = await edge(
    t,
    { routes: { "/wait": ["hang"] } },
    trickle({ "content-type": "text/event-stream" }, ["data: 1\n\n"], { open: true }),
  );
  await Promise.all(["/wait", "/stream"].map((path) => p.send(path, { leaveAfter: 1500 })));
  await until(async () =>
    p.up.seen[0].cancelled && (await p.entries()).filter(({ outcome }) => outcome === "client-left").length === 2
  );
});

test("edge: WebSockets pass with their subprotocol and close code, and take message faults", async (t) => {
  const p = await edge(t, {
    routes: { "/twice": [{ websocket: { duplicateRate: 1, closeAfter: 1, closeCode: 4000 } }] },
  });
  const [plain, faulted] = [await openSocket(t, `${p.url}/plain`, ["chat"]), await openSocket(t, `${p.url}/twice`)];
  for (const socket of [plain, faulted]) socket.send("é");
  plain.send(pattern(3));
  await until(() => plain.messages.length === 2);
  p.up.peers[0].close(4321);
  await until(() => plain.closeCode && faulted.closeCode);
  assert.deepEqual([plain.protocol, plain.messages, plain.closeCode], ["chat", ["é", pattern(3)], 4321]);
  assert.deepEqual([faulted.messages, faulted.closeCode], [["é", "é"], 4000]);
});

test("on Deploy, settings come from the environment, instances share a store, and the CDN is kept out", async (t) => {
  const env = {
    DENO_DEPLOY: "true",
    CHAOS_TOKEN: "secret",
    CHAOS_TARGET: "demo",
    CHAOS_HOST: "127.0.0.1",
    CHAOS_STORE: `${t.dir}/kv.db`,
  };
  const [a, b] = [await t.serve([], { env, main }), await t.serve([], { env, main })];
  assert.equal(
    (await a.reload({ global: [{ failFirstN: { n: 1 } }] }, { authorization: "Bearer secret" })).status,
    200,
  );
  const replies = [await b.send("/"), await a.send("/")];
  assert.deepEqual(replies.map(({ status, headers }) => [status, headers["deno-cdn-cache-control"]]), [[
    503,
    "no-store",
  ], [200, "no-store"]]);
  assert.deepEqual(await a.api("health").then(({ listener, store }) => [listener, store]), ["edge", "kv"]);
});

if (!RUNTIME) {
  test("on Deploy with no token and no database, traffic flows and both lacks are told", async (t) => {
    const p = await t.serve([], { env: { DENO_DEPLOY: "true", CHAOS_HOST: "127.0.0.1" }, main });
    const refused = await p.reload({});
    assert.deepEqual([(await p.send("/")).status, refused.status, /CHAOS_TOKEN/.test(refused.text)], [200, 403, true]);
    assert.match(p.run.output, /WARNING: no Deno KV database/);
    assert.match((await p.api("health")).problems[0], /no Deno KV database/);
  });
}

test("edge: health names an approximated fault's rule only to a client with the token", async (t) => {
  t.file("chaos.yaml", "target: demo\nglobal: [{ name: payroll, dropConnection: {} }]");
  const p = await t.serve(["--listener", "edge"], { env: { CHAOS_TOKEN: "secret" }, main });
  const rules = async (headers) =>
    (await p.send("/_chaos/health", { headers })).json.approximated.map(({ rule }) => rule);
  assert.deepEqual([await rules({}), await rules({ authorization: "Bearer secret" })], [[""], ["payroll"]]);
});

test("edge: a write keeps its framing, and is never sent twice", async (t) => {
  const p = await edge(t, {}, (res, req) => req.url === "/cut" ? res.destroy() : standardReply(res, req));
  await p.send("/sized", { body: "hello" });
  await p.send("/bare", { method: "DELETE" });
  assert.deepEqual(
    p.up.seen.map(({ headers }) => [Number(headers["content-length"] ?? 0), headers["transfer-encoding"]]),
    [[5, undefined], [0, undefined]],
  );
  for (const method of ["POST", "PUT", "DELETE"]) {
    await p.send("/warm");
    assert.equal((await p.send("/cut", { method })).status, 502);
  }
  assert.equal(p.up.seen.filter(({ url }) => url === "/cut").length, 3);
});

test("edge: a small body of a declared length is passed on as it comes, and its breaking off too", async (t) => {
  let answer;
  const p = await edge(t, {}, (res) => (answer = res).writeHead(200, { "content-length": 6 }).write("abc"));
  for (const finish of [() => answer.end("def"), () => answer.destroy()]) {
    const reader = (await fetch(p.url)).body.getReader();
    const next = () => reader.read().then(({ value }) => new TextDecoder().decode(value), () => "broken");
    assert.equal(await next(), "abc");
    finish();
    assert.deepEqual([await next(), await next()], answer.writableEnded ? ["def", ""] : ["broken", "broken"]);
  }
  assert.deepEqual((await p.entries()).map(({ outcome }) => outcome), ["forwarded", "upstream-error"]);
});
