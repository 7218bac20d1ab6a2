import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { connect, openSocket, until } from "../support/clients.ts";
import { launch } from "../support/processes.ts";
import { standardReply, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { ask, HOST, intercepting, request, statusOf, tunnel } from "./support.ts";

test("an intercepted request reaches its stand-in as it was written, by every way in", async (t) => {
  const p = await intercepting(t, { upstream: { rewriteUrls: true, forwardedHeaders: true } });
  const path = "/_chaos/via/a/../config?b=%2f";
  const inTunnel = Object.assign(await tunnel(t, p.port, `${HOST}:80`), { text: "" });
  const ways = [
    [await p.open(), path],
    [await p.open({ direct: true, servername: HOST }), path],
    [await connect(t, p.port), `https://${HOST}${path}`],
    [inTunnel, path],
    [await connect(t, p.port), `http://${HOST}${path}`],
    [await connect(t, p.port), path],
  ];
  for (const [wire, target] of ways) {
    assert.equal(statusOf(await ask(wire, `GET ${target}`, "X-Mine: 1", `Origin: https://${HOST}`)), 200);
    const { url, rawHeaders } = p.up.seen.at(-1);
    assert.deepEqual([url, rawHeaders.slice(0, -2)], [path, [
      "Host",
      HOST,
      "X-Mine",
      "1",
      "Origin",
      `https://${HOST}`,
    ]]);
  }
  const entries = await p.entries();
  assert.deepEqual(entries.map(({ scheme }) => scheme), ["https", "https", "https", "http", "http", "http"]);
  assert.ok(entries.every(({ host, service, intercepted }) => host === HOST && service === "pay" && intercepted));
});

test("a client that reaches the proxy's port by an alias is intercepted, and the journal filters by host", async (t) => {
  const p = await intercepting(t, { target: "demo", services: { all: { host: "*", target: "demo" } } });
  for (const name of [HOST, "laptop.test"]) await p.send("/users", { headers: { host: `${name}:${p.port}` } });
  await p.send("/_chaos/health", { headers: { host: `${HOST}:${p.port}` } });
  const services = async (query) => (await p.entries(query)).map(({ service }) => service);
  assert.deepEqual(await services(), ["pay", null, "pay"]);
  for (const query of ["host=*.pay.test", `host=${HOST}:80`, "service=pay"]) {
    assert.deepEqual(await services(query), ["pay", "pay"]);
  }
  assert.equal((await p.api("journal.har?host=demo")).log.entries.length, 1);
});

test("a finding names the host where that is not its service's name", async (t) => {
  const p = await intercepting(t, { global: [{ when: { first: 1 }, dropConnection: { phase: "response" } }] });
  for (let i = 0; i < 2; i++) await p.send("/x", { json: {}, headers: { host: HOST } });
  assert.match((await p.api("verdict")).findings[0].message, /^pay \(api.pay.test\) POST \/x reached/);
});

test("no request for an intercepted host reaches a control route", async (t) => {
  const p = await intercepting(t);
  for (const line of ["GET /_chaos/config", "POST /reload", "GET /_chaos/"]) {
    const wire = await p.open();
    wire.write(`${line} HTTP/1.1\r\nHost: localhost:${p.port}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`);
    await until(() => wire.ending);
    await ask(await connect(t, p.port), line, "Content-Length: 0");
  }
  assert.equal(p.up.seen.length, 6);
});

test("every fault on the wire looks the same under TLS as without", async (t) => {
  const faults = [
    { fail: { status: 503 } },
    { dropConnection: { mode: "close" } },
    { dropConnection: { phase: "response" } },
    { truncate: { bytes: 10 } },
    { stall: { afterBytes: 10, ms: 20 } },
    { corrupt: { mode: "chunk" } },
    { slice: { bytes: 7 } },
    { throttle: { rate: 1e6 } },
    { headerTransform: { response: { set: { "x-name": "é" } } } },
  ];
  const routes = Object.fromEntries(faults.map((fault, i) => [`/${i}/bytes`, [fault]]));
  const p = await intercepting(t, { routes, verdict: { gatherMs: 0 } });
  const seen = async (wire, i) => {
    const text = await ask(wire, `GET /${i}/bytes?n=100`);
    return text.replace(/^date: .*\r\n/im, "") + wire.ending;
  };
  for (const [i, fault] of faults.entries()) {
    assert.equal(await seen(await p.open(), i), await seen(await connect(t, p.port), i), JSON.stringify(fault));
  }
  assert.deepEqual((await p.api("stats")).rules.map(({ fired }) => fired), faults.map(() => 2));
});

// Deno's own TLS client takes a reset for a close.
test("a reset under TLS is a reset", async (t) => {
  const p = await intercepting(t, { global: [{ dropConnection: { mode: "reset" } }] });
  const curl = ["curl", "-sS", "--http1.1", "--noproxy", "", "-x", p.url, "--cacert", t.file("ca.pem", p.ca)];
  const { code, output } = await launch(t, [...curl, `https://${HOST}/x`]).exited;
  assert.deepEqual([code, /reset by peer/.test(output)], [56, true], output);
}, { needs: ["curl"] });

test("under TLS, events stream, large bodies pass, a client's leaving is seen, and WebSockets meet faults", async (t) => {
  const events = trickle({ "content-type": "text/event-stream" }, ["data: 1\n\n"], { open: true });
  const reply = (res, req) => req.url === "/events" ? events(res) : standardReply(res, req);
  const routes = { "/hang": ["hang"], "/ws": [{ websocket: { duplicateRate: 1 } }] };
  const p = await intercepting(t, { routes }, { reply });
  const [stream, held, large] = [await p.open(), await p.open(), await p.open()];
  stream.write(request("GET /events"));
  held.write(request("GET /hang"));
  await until(async () => stream.text.includes("data: 1") && (await p.api("open")).entries.length === 2);
  for (const { socket } of [stream, held]) socket.destroy();
  await until(async () => (await p.entries()).filter(({ outcome }) => outcome === "client-left").length === 2);

  large.write(request("POST /bytes?n=3000000", "Content-Length: 3000000", "Connection: close") + "x".repeat(3e6));
  await until(() => large.ending);
  assert.deepEqual([p.up.seen.at(-1).body.length, large.text.split("\r\n\r\n")[1].length], [3e6, 3e6]);

  const socket = await openSocket(t, `https://127.0.0.1:${p.port}/ws`, {
    ca: p.ca,
    headers: { host: HOST },
    servername: HOST,
  });
  socket.send("hi");
  await until(() => socket.messages.length >= 2);
});

test("the proxy user picks a lane, and is not passed on", async (t) => {
  const p = await intercepting(t, { global: [{ when: { host: `${HOST}:443` }, fail: { status: 500 } }] });
  await p.lane("mine", {
    global: [{ when: { host: "*.pay.test" }, headerTransform: { request: { set: { x: "1" } } } }],
  });
  const as = (user) => `Proxy-Authorization: Basic ${btoa(`${user}:x`)}`;
  const inTunnel = async (user) => statusOf(await ask(await p.open({ lines: [as(user)] }), "GET /x"));
  assert.deepEqual([await inTunnel("mine"), await inTunnel(""), await inTunnel("gone")], [200, 500, 400]);
  assert.equal(statusOf(await ask(await connect(t, p.port), `GET http://${HOST}/x`, as("mine"))), 200);
  assert.deepEqual(
    p.up.seen.map(({ headers }) => [headers.x, headers["proxy-authorization"]]),
    Array(2).fill(["1", undefined]),
  );
  assert.equal((await p.entries("lane=mine")).length, 2);
});

test("a leaf is for its host or address alone, and the proxy's own port speaks TLS too", async (t) => {
  const services = { s3: { host: "*.s3.test", target: "demo" }, ip: { host: "192.0.2.1", target: "demo" } };
  const p = await intercepting(t, { services });
  const long = `${"b".repeat(63)}.my_bucket.s3.test`;
  const names = async (options) => (await p.open(options)).socket.getPeerCertificate().subjectaltname;
  assert.equal(await names({ authority: `${long}:443` }), `DNS:${long}`);
  assert.equal(
    await names({ authority: "192.0.2.1:443", servername: undefined, host: "192.0.2.1" }),
    "IP Address:192.0.2.1",
  );
  assert.ok(new X509Certificate(p.ca).ca);
  const own = await p.open({ direct: true });
  own.write(`GET /_chaos/health HTTP/1.1\r\nHost: localhost:${p.port}\r\n\r\n`);
  await until(() => own.text.includes(`"proxyUrl":"https://localhost:${p.port}"`));
});

test("bytes that come with a CONNECT, or one at a time, are not lost", async (t) => {
  const p = await intercepting(t);
  const text = `CONNECT ${HOST}:80 HTTP/1.1\r\n\r\n${request("GET /early", "Connection: close")}`;
  for (const pieces of [[text], [...text]]) {
    const wire = await connect(t, p.port);
    wire.socket.setNoDelay(true);
    for (const piece of pieces) await new Promise((written) => wire.socket.write(piece, written));
    await until(() => wire.ending);
    assert.match(wire.text, /^HTTP\/1.1 200 [^]*HTTP\/1.1 200 [^]*\/early/);
  }
});
