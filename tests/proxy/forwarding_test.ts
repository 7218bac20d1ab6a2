import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import { gzipSync } from "node:zlib";
import { connect, exchange, openSocket, pattern, sleep, until } from "../support/clients.ts";
import { launch } from "../support/processes.ts";
import { respond, startRawUpstream, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const OK = "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok";
const head = (line, ...headers) =>
  [`${line} HTTP/1.1`, "Host: h", "Connection: close", ...headers, "", ""].join("\r\n");

test("the upstream gets the request's head as it was written, but for Host and Connection", async (t) => {
  const up = await startRawUpstream(t, (socket) => socket.write(OK));
  const p = await t.proxy({}, { up });
  const headers = ["X-B: 1", "x-a: caf\xe9", "X-B: 2", "Cookie: a=1", "Cookie: b=2", "X-Empty: "];
  for (
    const line of ["GET /a//b/../%2e%2E/\\?q='&%zz", "OPTIONS *", "PURGE /%C3%a9", "POST /no-body", "GET //other/x"]
  ) {
    assert.match((await exchange(t, p.port, head(line, ...headers))).text, /^HTTP\/1.1 200/, line);
    const [first, host, ...rest] = up.received.at(-1).trimEnd().split("\r\n");
    assert.deepEqual([first, host], [`${line} HTTP/1.1`, `Host: 127.0.0.1:${up.port}`]);
    const joined = (lines) => lines.toSorted().join("\n").replace("a=1\nCookie: b=2", "a=1; b=2");
    assert.equal(joined(rest), joined([...headers, "Connection: keep-alive"]), line);
  }
});

test("a zero length, a length on GET, chunks and trailers all keep their framing", async (t) => {
  const p = await t.proxy();
  await exchange(t, p.port, head("DELETE /zero", "Content-Length: 0"));
  await exchange(t, p.port, head("GET /sized", "Content-Length: 2") + "hi");
  await exchange(t, p.port, head("DELETE /chunked", "Transfer-Encoding: chunked") + "2\r\nhi\r\n0\r\nX-Sum: 7\r\n\r\n");
  assert.deepEqual(
    p.up.seen.map(({ headers, body, trailers }) => [headers["content-length"], `${body}`, trailers["x-sum"]]),
    [["0", "", undefined], ["2", "hi", undefined], [undefined, "hi", "7"]],
  );
});

test("hop-by-hop headers stop at the proxy, but Connection cannot take the length away", async (t) => {
  const p = await t.proxy({}, {
    reply: respond({ connection: "x-inner", "x-inner": "1", "keep-alive": "timeout=9" }, ""),
  });
  const headers = {
    connection: "close, X-Hop, content-length",
    "x-hop": "1",
    te: "gzip",
    "proxy-authorization": "x",
  };
  const reply = await p.send("/x", { headers, body: "hi" });
  assert.deepEqual(Object.keys(p.up.seen[0].headers).sort(), ["connection", "content-length", "host"]);
  assert.deepEqual([reply.headers["x-inner"], reply.headers["keep-alive"]], [undefined, undefined]);
});

test("the client gets the upstream's status, reason, headers, interim responses and trailers", async (t) => {
  const wire = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" +
    "HTTP/1.1 799 Tr\xe8s bien\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\nContent-Disposition: inline; filename=\xc3\xa9\r\n" +
    "Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n";
  const up = await startRawUpstream(t, async (socket) => {
    socket.write(Buffer.from(wire, "latin1"));
    await sleep(20);
    socket.write("0\r\nX-Sum: 7\r\n\r\n");
  });
  const reply = await (await t.proxy({}, { up })).send("/x");
  assert.deepEqual([reply.status, reply.statusMessage, reply.text], [799, "Tr\xe8s bien", "ok"]);
  assert.deepEqual(reply.interim.map(({ statusCode, headers }) => [statusCode, headers.link]), [[103, "</a.css>"]]);
  assert.deepEqual(reply.headers["set-cookie"], ["a=1", "b=2"]);
  assert.equal(reply.headers["content-disposition"], "inline; filename=\xc3\xa9");
  assert.deepEqual([reply.headers["content-type"], reply.trailers["x-sum"]], [undefined, "7"]);
});

test("non-ASCII header bytes survive beside a length, in both directions", async (t) => {
  const line = "Content-Disposition: inline; filename=\xc3\xa9\xff\r\n";
  const answer = Buffer.from(`HTTP/1.1 200 OK\r\nContent-Length: 2\r\n${line}\r\nok`, "latin1");
  const up = await startRawUpstream(t, (socket, text) => text.endsWith("hi") && socket.write(answer));
  const p = await t.proxy({}, { up });
  for (const more of [[], ["Expect: 100-continue"]]) {
    const { text } = await exchange(t, p.port, head("PUT /x", "Content-Length: 2", line.trimEnd(), ...more) + "hi");
    assert.ok(text.includes(line), text);
    assert.ok(up.received.splice(0).join("").includes(line), `upstream, with ${more}`);
  }
});

test("a compressed body, a redirect and a large header pass untouched", async (t) => {
  const gzipped = gzipSync("hello ".repeat(100));
  const headers = { "content-encoding": "gzip", location: "/next", "x-large": "x".repeat(60_000) };
  const p = await t.proxy({}, { reply: respond(headers, gzipped, 302) });
  const reply = await p.send("/x", { headers: { cookie: "c".repeat(60_000) } });
  assert.deepEqual([reply.status, reply.body, reply.headers["x-large"].length], [302, gzipped, 60_000]);
  assert.equal(p.up.seen[0].headers.cookie.length, 60_000);
});

test("HEAD keeps its length, and the connection carries on after it", async (t) => {
  const p = await t.proxy();
  const wire = await connect(t, p.port);
  wire.write(
    "HEAD /bytes?n=9 HTTP/1.1\r\nHost: h\r\n\r\nGET /bytes?n=3 HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n",
  );
  await until(() => wire.ending);
  assert.match(wire.text, /^HTTP\/1.1 200[^]*content-length: 9\r\n[^]*\r\n\r\nHTTP\/1.1 200[^]*\r\n\r\n012$/);
});

test("HTTP/1.0 with no Host, and a body that ends with the connection", async (t) => {
  const up = await startRawUpstream(t, (socket) => socket.end("HTTP/1.0 200 OK\r\nTrailer: X\r\n\r\nall of it"));
  const p = await t.proxy({}, { up });
  assert.match((await exchange(t, p.port, "GET /x HTTP/1.0\r\n\r\n")).text, /^HTTP\/1.1 200[^]*\r\n\r\nall of it$/);
  const reply = await p.send("/x");
  assert.deepEqual([reply.text, reply.complete], ["all of it", true]);
});

test("an offer to upgrade to h2c is declined, and the request goes on with its body", async (t) => {
  const p = await t.proxy();
  const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "AAA" };
  assert.equal((await p.send("/x", { headers, body: "hi" })).status, 200);
  assert.deepEqual([`${p.up.seen[0].body}`, p.up.seen[0].headers.upgrade], ["hi", undefined]);
});

test("no request can choose the upstream", async (t) => {
  const [p, other] = [await t.proxy(), await t.upstream()];
  await p.send(`${other.url}/x?y`, { headers: { host: `127.0.0.1:${other.port}` } });
  await exchange(t, p.port, head("GET /twice", `Host: 127.0.0.1:${other.port}`));
  assert.match((await exchange(t, p.port, head(`CONNECT 127.0.0.1:${other.port}`))).text, /^HTTP\/1.1 400/);
  assert.deepEqual([p.up.seen[0].url, other.sockets.size], ["/x?y", 0]);
  assert.ok(p.up.seen.every(({ rawHeaders }) => !rawHeaders.join().includes(`:${other.port}`)));
});

test("a base path is joined on, and a dot segment cannot leave it", async (t) => {
  const up = await t.upstream();
  const p = await t.proxy({ target: `${up.url}/base/` }, { up });
  for (const path of ["/../x", "/a/%2E%2e/x", "/..%2fx", "/a\\..\\x", "/..;/x", "/."]) {
    const reply = await p.send(path);
    assert.deepEqual([reply.status, reply.headers["x-chaos-error"]], [400, "bad-target"], path);
  }
  await p.send("/a..b/.well-known?to=../x");
  assert.deepEqual(up.seen.map(({ url }) => url), ["/base/a..b/.well-known?to=../x"]);
});

test("only POST /reload and /_chaos/ are kept from the upstream", async (t) => {
  const p = await t.proxy();
  const paths = [
    "/%72eload",
    "/x/../reload",
    "/reload/",
    "/RELOAD",
    "/_chaos",
    "/%5Fchaos/config",
    "//_chaos/config",
    "/proxied",
  ];
  for (const path of paths) await p.send(path, { json: {} });
  await p.send("/reload");
  assert.equal((await p.send("/_chaos/../x")).status, 404);
  assert.deepEqual(p.up.seen.map(({ url }) => url), [...paths, "/reload"]);
});

test("a head is sent when it arrives, and a client that leaves cancels the call", async (t) => {
  const p = await t.proxy({}, { reply: trickle({ "content-type": "text/event-stream" }, [], { open: true }) });
  const wire = await connect(t, p.port);
  wire.write(head("GET /x"));
  await until(() => wire.text.endsWith("\r\n\r\n"));
  wire.socket.destroy();
  await until(() => p.up.seen[0].cancelled);
  assert.equal((await p.lastEntry()).outcome, "client-left");
});

test("an upstream can answer while the upload is still under way", async (t) => {
  const up = await startRawUpstream(
    t,
    (socket, text) => text.startsWith("PUT") && socket.write(OK.replace("200", "413")),
  );
  const wire = await connect(t, (await t.proxy({}, { up })).port);
  wire.write("PUT /x HTTP/1.1\r\nHost: h\r\nContent-Length: 9000000\r\n\r\n");
  await until(() => wire.text.endsWith("ok"));
  assert.match(wire.text, /^HTTP\/1.1 413/);
});

test("an upload that breaks off is never completed for the upstream", async (t) => {
  const p = await t.proxy();
  const wire = await connect(t, p.port);
  wire.write(head("POST /x", "Transfer-Encoding: chunked") + "2\r\nhi\r\n");
  await until(() => p.up.sockets.size === 1);
  wire.socket.destroy();
  await until(() => p.up.sockets.size === 0);
  assert.equal(p.up.seen.length, 0);
});

test("large bodies are whole when their reader is slow, and so are those that a rule sends again", async (t) => {
  const large = randomBytes(6e6);
  const reply = (res, { url }) =>
    res.writeHead(200, url === "/sized" ? { "content-length": large.length } : {}).end(large);
  const p = await t.proxy({ routes: { "/twice": [{ duplicate: {} }] } }, { reply });
  await Promise.all(["/sized", "/chunked", "/twice"].map(async (path) => {
    const request = http.request(p.url + path, { method: "POST", agent: false }).end(large);
    const [response] = await once(request, "response");
    const chunks = [];
    for await (const chunk of response) if (chunks.push(chunk) % 20 === 1) await sleep(20);
    assert.ok(Buffer.concat(chunks).equals(large), path);
  }));
  await until(() => p.up.seen.length === 4);
  assert.ok(p.up.seen.every(({ body }) => body.equals(large)));
});

test("a client that does not read holds the upstream back", async (t) => {
  let written = 0;
  const flood = (res) => {
    const more = () => {
      while (written < 4e8 && res.write(pattern(65536))) written += 65536;
    };
    res.on("drain", () => (written += 65536, more()));
    more();
  };
  const wire = await connect(t, (await t.proxy({}, { reply: flood })).port);
  wire.socket.pause();
  wire.write(head("GET /x"));
  await until(async () => {
    const before = written;
    await sleep(200);
    return written > 0 && written === before;
  });
  assert.ok(written < 64e6, `${written} bytes were taken`);
});

test("large bodies go both ways unchanged", async (t) => {
  const p = await t.proxy();
  const reply = await p.send("/bytes?n=9000000", { body: pattern(9e6) });
  assert.ok(reply.body.equals(pattern(9e6)) && p.up.seen[0].body.equals(pattern(9e6)));
});

test("an upstream that dies in mid-body breaks the response after all that it sent", async (t) => {
  for (const framing of ["Content-Length: 9\r\n\r\nhalf", "Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"]) {
    const up = await startRawUpstream(t, (socket) => socket.end(`HTTP/1.1 200 OK\r\n${framing}`));
    const p = await t.proxy({}, { up });
    const reply = await p.send("/x");
    assert.deepEqual([reply.text, reply.complete, (await p.lastEntry()).outcome], ["half", false, "upstream-error"]);
  }
});

test("an upstream that is down, silent or not HTTP gives an error that names the cause", async (t) => {
  const down = await t.upstream();
  await down.stop();
  const cases = [
    [down, 502, "upstream-unreachable"],
    [await startRawUpstream(t, (socket) => socket.write("SSH-2.0\r\n")), 502, "upstream-unreachable"],
    [
      await startRawUpstream(
        t,
        (socket) => socket.write("HTTP/1.1 101 X\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n"),
      ),
      502,
      "upstream-unreachable",
    ],
    [await startRawUpstream(t, () => {}), 504, "upstream-timeout"],
  ];
  for (const [up, status, code] of cases) {
    const p = await t.proxy({ upstream: { timeoutMs: status === 504 ? 50 : 20_000 } }, { up });
    const reply = await p.send("/x");
    assert.deepEqual([reply.status, reply.headers["x-chaos-error"]], [status, code]);
    assert.ok(reply.text.includes(up.url), reply.text);
    assert.equal((await p.lastEntry()).reachedUpstream, up !== down);
    await until(() => up.sockets.size === 0, "the call to be released");
  }
});

test("only a bodiless GET or HEAD is sent again, and only after a stale connection", async (t) => {
  const served = new WeakSet();
  const up = await startRawUpstream(t, (socket, text) => {
    if (text.includes("/half")) socket.end("HTTP/1.1 200 OK\r\nX");
    else if (served.has(socket) || text.includes("/never")) socket.destroy();
    else (served.add(socket), socket.write(OK));
  });
  const p = await t.proxy({}, { up });
  const deliveries = async (path, options) => {
    const { status } = await p.send(path, options);
    return [status, up.received.filter((text) => text.includes(`${path} `)).length];
  };
  assert.deepEqual(await deliveries("/never"), [502, 1]);
  assert.deepEqual(await deliveries("/first"), [200, 1]);
  assert.deepEqual(await deliveries("/stale"), [200, 2]);
  assert.deepEqual(await deliveries("/delete", { method: "DELETE" }), [502, 1]);
  assert.deepEqual(await deliveries("/fresh"), [200, 1]);
  assert.deepEqual(await deliveries("/half"), [502, 1]);
});

test("connections to the upstream are reused, and one that it closed is not", async (t) => {
  const p = await t.proxy();
  const agent = new http.Agent({ keepAlive: true });
  t.defer(() => agent.destroy());
  for (const options of [{}, { body: "a" }, { method: "HEAD" }, {}]) await p.send("/x", { agent, ...options });
  assert.equal(new Set(p.up.seen.map(({ port }) => port)).size, 1);
  p.up.hangUp();
  await sleep(100);
  assert.equal((await p.send("/x", { agent, body: "b" })).status, 200);
});

test("an https upstream is verified, unless the config says otherwise", async (t) => {
  const subject = [
    "-subj",
    "/CN=localhost",
    "-addext",
    "subjectAltName=DNS:localhost",
  ];
  const make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1".split(" ");
  assert.equal((await launch(t, [...make, ...subject]).exited).code, 0);
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(`${t.dir}/${name}.pem`));
  const up = await t.upstream(undefined, { key, cert });
  const p = await t.proxy({ upstream: { insecure: true } }, { up });
  assert.equal((await p.send("/x")).status, 200);
  const socket = await openSocket(t, p.url);
  socket.send("hi");
  await until(() => socket.messages[0] === "hi");
  await p.reload({});
  assert.match((await p.send("/x")).text, /certificate[^]*upstream.insecure/);

  const env = { NODE_EXTRA_CA_CERTS: `${t.dir}/cert.pem` };
  assert.equal((await (await t.serve(["--target", `https://localhost:${up.port}`], { env })).send("/x")).status, 200);
}, { needs: ["openssl"] });

test("preserveHost and forwardedHeaders", async (t) => {
  const p = await t.proxy({ upstream: { preserveHost: true, forwardedHeaders: true } });
  await p.send("/x", { headers: { host: "shop.test", "x-forwarded-for": "192.0.2.1" } });
  const { connection: _, ...headers } = p.up.seen[0].headers;
  assert.deepEqual(headers, {
    host: "shop.test",
    "x-forwarded-for": "192.0.2.1, 127.0.0.1",
    "x-forwarded-host": "shop.test",
    "x-forwarded-proto": "http",
  });
});

test("rewriteUrls keeps a browser on the proxy, in a lane too, and leaves other sites alone", async (t) => {
  const reply = (res, { headers }) =>
    respond({ location: headers["x-to"], "set-cookie": "s=1; Domain=api.test; Path=/base/app; HttpOnly" }, "", 302)(
      res,
    );
  const up = await t.upstream(reply);
  const p = await t.proxy({ target: `${up.url}/base`, upstream: { rewriteUrls: true } }, { up });
  await p.lane("a");
  for (const prefix of ["", "/_chaos/via/a"]) {
    const page = { origin: p.url, referer: `${p.url}${prefix}/page?q` };
    const go = async (to) => (await p.send(`${prefix}/x`, { headers: { "x-to": to, ...page } })).headers;
    assert.equal((await go(`${up.url}/base/next?a#b`)).location, `${p.url}${prefix}/next?a#b`);
    assert.equal((await go("/base/next")).location, `${prefix}/next`);
    for (const to of ["http://other.test/base/x", `${up.url}/basement`, "sibling"]) {
      assert.equal((await go(to)).location, to);
    }
    assert.deepEqual((await go("/"))["set-cookie"], [`s=1; Path=${prefix}/app; HttpOnly`]);
    const { origin, referer } = up.seen.at(-1).headers;
    assert.deepEqual([origin, referer], [up.url, `${up.url}/base/page?q`]);
  }
});

test("a WebSocket is a raw pipe: subprotocol, compression, pings and close codes are the two ends' own", async (t) => {
  const p = await t.proxy();
  const socket = await openSocket(t, `${p.url}/chat?room=1`, ["v2"]);
  assert.deepEqual([socket.protocol, socket.extensions, p.up.peers[0].path], [
    "v2",
    "permessage-deflate",
    "/chat?room=1",
  ]);
  socket.send(pattern(3e6));
  socket.on("pong", (data) => socket.messages.push(`pong ${data}`)).ping("p");
  await until(() => socket.messages.length === 2);
  assert.ok(
    socket.messages.includes("pong p") && socket.messages.some((data) => pattern(3e6).equals(Buffer.from(data))),
  );
  assert.equal((await p.lastEntry()).status, 101);
  p.up.peers[0].close(4321);
  await until(() => socket.closeCode === 4321 && p.up.sockets.size === 0);
});

test("a refused handshake is relayed, and a message sent with the 101 is not lost", async (t) => {
  const up = await startRawUpstream(t, (socket, text) => {
    if (text.includes("/no")) socket.write("HTTP/1.1 403 Forbidden\r\ncontent-length: 4\r\n\r\nnope");
    else socket.end("HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nfirst");
  });
  const p = await t.proxy({}, { up });
  const shake = (path) =>
    exchange(t, p.port, `GET ${path} HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: WebSocket\r\n\r\n`);
  assert.match((await shake("/no")).text, /^HTTP\/1.1 403[^]*nope$/);
  assert.match((await shake("/yes")).text, /^HTTP\/1.1 101[^]*\r\n\r\nfirst$/);
});

test("malformed requests are refused, and the proxy lives on", async (t) => {
  const p = await t.proxy();
  const both = head("POST /x", "Content-Length: 1", "Transfer-Encoding: chunked");
  for (
    const text of [
      "\x16\x03\x01\x00\x04\x01\x00\x00\x00",
      "\x00\x03\x01\x02\x00\r\n\r\n",
      both,
      head("GET /x", "Bad Name: 1"),
      head("GET /x", `X: ${"x".repeat(2e5)}`),
    ]
  ) {
    assert.doesNotMatch((await exchange(t, p.port, text)).text, /^HTTP\/1.1 2/);
  }
  assert.deepEqual([p.up.seen.length, (await p.send("/x")).status], [0, 200]);
});

test("the demo serves JSON, counts orders, streams and echoes", async (t) => {
  const p = await t.proxy({ target: "demo" });
  assert.deepEqual([(await p.send("/users/2")).json.id, (await p.send("/users/9")).status], [2, 404]);
  for (const key of ["a", "a", "b"]) await p.send("/orders", { json: {}, headers: { "idempotency-key": key } });
  assert.deepEqual((await p.send("/orders")).json, { commits: 2 });
  assert.equal((await p.send("/events?count=2&gapMs=1")).text, 'id: 1\ndata: {"n":1}\n\nid: 2\ndata: {"n":2}\n\n');
  const socket = await openSocket(t, `${p.url}/ws`);
  socket.send("é");
  await until(() => socket.messages[0] === "é");
  socket.close(4000);
  await until(() => socket.closeCode === 4000);
});

test("an upstream that refuses an upload and closes is heard, however much was still being sent", async (t) => {
  const refusal = "HTTP/1.1 413 Too Large\r\nConnection: close\r\nContent-Length: 2\r\n\r\nno";
  const up = await startRawUpstream(
    t,
    (socket, text) => text.startsWith("POST") && socket.write(refusal, () => socket.destroy()),
  );
  const p = await t.serve(["--target", up.url]);
  const options = { body: pattern(4e6), headers: { connection: "keep-alive" } };
  assert.deepEqual(await p.statuses(8, "/x", options), Array(8).fill(413));
});

test("an upstream that answers first still gets the whole upload, unless the client leaves", async (t) => {
  const up = await startRawUpstream(t, (socket, text) => text.startsWith("PUT") && socket.write(OK));
  const p = await t.proxy({}, { up });
  const wire = await connect(t, p.port);
  wire.write(`PUT /x HTTP/1.1\r\nHost: h\r\nContent-Length: ${3e6 + 5}\r\n\r\nfirst`);
  await until(() => wire.text.endsWith("ok"));
  wire.write(`${pattern(3e6)}`);
  await until(() => up.received.join("").endsWith(`first${pattern(3e6)}`));
  wire.write("PUT /y HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\nhalf");
  await until(() => wire.text.split("ok").length === 3);
  const open = up.sockets.size;
  wire.socket.destroy();
  await until(() => up.sockets.size < open);
});

test("Expect gets one 100, but none ahead of a drop; a stray Trailer header does no harm", async (t) => {
  const p = await t.proxy({ routes: { "/drop": ["dropConnection"] } });
  const expecting = (path) => head(`PUT ${path}`, "Expect: 100-continue", "Content-Length: 2", "Trailer: X");
  assert.equal((await exchange(t, p.port, expecting("/drop"))).text, "");
  const wire = await connect(t, p.port);
  wire.write(expecting("/x"));
  await until(() => wire.text);
  wire.write("hi");
  await until(() => wire.ending);
  assert.match(wire.text, /^HTTP\/1.1 100 Continue\r\n\r\nHTTP\/1.1 200/);
});
