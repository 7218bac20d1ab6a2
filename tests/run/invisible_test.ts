import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";
import { createAuthority, signerOf } from "../../src/net/tls/authority.ts";
import { connect, openSocket, pattern, send, until, wireOf } from "../support/clients.ts";
import { ask, http2Upstream, messages, open, rpc, session } from "../support/http2.ts";
import { listening, startRawUpstream } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { probedRun } from "./fake_probe.ts";

const GET = "GET /a HTTP/1.1\r\nHost: h\r\n\r\n";
const OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

const selfMade = async () => (await signerOf(await createAuthority()))(["elsewhere.example"]);

/** Counts its connections too. */
async function rawServer(t, onData, onConnection = () => {}) {
  const state = { accepted: 0, text: "" };
  const server = net.createServer((socket) => {
    state.accepted++;
    socket.on("data", (data) => (state.text += data.toString("latin1"), onData(socket, state.text)));
    onConnection(socket);
  });
  return Object.assign(state, await listening(t, server));
}

test("a discovered server gets the client's own bytes, on one connection that closes with the client's", async (t) => {
  const probe = await probedRun(t);
  const requests = [
    "GET /reload?a=%2f//x HTTP/1.1\r\nhOsT: other.example\r\nConnection: Keep-Alive, X-Hop\r\nX-Hop: 1\r\nTE: trailers\r\n\r\n",
    "POST /reload HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\nKeep-Alive: 5\r\n\r\n2\r\nab\r\n0\r\nSum: 1\r\n\r\n",
    "GET /_chaos/via/lane/x HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
    "GET http://far.example/x HTTP/1.1\r\nHost: far.example\r\nProxy-Authorization: Basic dTpw\r\n\r\n",
    "OPTIONS * HTTP/1.1\r\nHost: h\r\n\r\n",
  ];
  let sent = "";
  const up = await rawServer(t, (socket, text) => text === sent && socket.write(OK));
  const client = await probe.connect(up.port);
  for (const [i, request] of requests.entries()) {
    sent += request;
    client.write(request);
    await until(() => client.text === OK.repeat(i + 1), `an answer to ${request}, after ${up.text}`);
  }
  client.socket.end();
  await until(() => up.sockets.size === 0);
  assert.equal(up.accepted, 1);
  const { records } = await probe.finish();
  assert.deepEqual(
    records.map(({ service, intercepted, host, outcome }) => [service, intercepted, host, outcome]),
    requests.map(() => [null, true, `127.0.0.1:${up.port}`, "forwarded"]),
  );
});

test("a client gets a discovered server's answer byte for byte, and its ending, however odd", async (t) => {
  const probe = await probedRun(t);
  const chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  const answers = [
    ["HTTP/1.0 200 Fine\r\nserver:x \r\n\r\nuntil the end", "forwarded"],
    [`${chunked}1;x=y\r\na\r\n0\r\nSum: 1\r\n\r\n`, "forwarded"],
    [`HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${OK}`, "forwarded"],
    ["HTTP/1.1 204 No Content\r\nKeep-Alive: timeout=1\r\n\r\nstray", "forwarded"],
    ["HTTP/1.1 200 OK\nContent-Length: 2\nContent-Length: 2\n\nok", "forwarded"],
    [`${chunked}2\r\nab\r\n`, "upstream-error"],
    ["HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", "upstream-error"],
    ["HTTP/1.1 200 OK\r\nConte", "upstream-error"],
    ["SSH-2.0-x\r\n", "upstream-error"],
    ["", "upstream-error"],
  ];
  for (const [answer] of answers) {
    const up = await rawServer(t, (socket) => socket.end(answer));
    const client = await probe.connect(up.port);
    client.write(GET);
    await until(() => client.ending, `the end of ${answer}`);
    assert.deepEqual([client.text, client.ending, up.accepted], [answer, "FIN", 1]);
  }
  assert.deepEqual((await probe.finish()).records.map(({ outcome }) => outcome), answers.map(([, outcome]) => outcome));
});

test("a reset reaches the client as a reset, and a request on a stale connection is not sent again", async (t) => {
  const probe = await probedRun(t);
  const up = await rawServer(t, (socket, text) => text === GET ? socket.write(OK) : socket.resetAndDestroy());
  const client = await probe.connect(up.port);
  client.write(GET);
  await until(() => client.text === OK);
  client.write(GET);
  await until(() => client.ending);
  assert.deepEqual([client.text, client.ending, up.accepted], [OK, "ECONNRESET", 1]);

  const begun = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort";
  const half = await rawServer(t, (socket) => socket.write(begun));
  const reader = await probe.connect(half.port);
  reader.write(GET);
  await until(() => reader.text === begun);
  for (const socket of half.sockets) socket.resetAndDestroy();
  assert.equal(await until(() => reader.ending), "ECONNRESET");
  const { records } = await probe.finish();
  assert.deepEqual(records.map(({ status, spoiled }) => [status, spoiled]), [[200, false], [null, false], [
    200,
    false,
  ]]);
});

test("a server that closes an idle connection, closes at once, or speaks first is seen to", async (t) => {
  const probe = await probedRun(t);
  const idle = await rawServer(t, (socket) => socket.write(OK));
  const client = await probe.connect(idle.port);
  client.write(GET);
  await until(() => client.text === OK);
  idle.hangUp();
  assert.equal(await until(() => client.ending), "FIN");

  const rude = await rawServer(t, () => {}, (socket) => socket.end());
  const turnedAway = await probe.connect(rude.port);
  assert.equal(await until(() => turnedAway.ending), "FIN");

  const hasty = await rawServer(t, () => {}, (socket) => socket.end(OK));
  const asker = await probe.connect(hasty.port);
  asker.write(GET);
  await until(() => asker.ending);
  assert.deepEqual([asker.text, hasty.accepted], [OK, 1]);
});

test("a request that follows an answer at once does not meet the close that came with that answer", async (t) => {
  const probe = await probedRun(t);
  // On a busy machine, the client may be too slow to follow at once.
  await until(async () => {
    const up = await rawServer(t, (socket) => socket.end(OK));
    const client = await probe.connect(up.port);
    client.socket.on("data", () => client.text.length < 3 * OK.length && client.write(GET));
    client.write(GET);
    await until(() => client.ending);
    return client.text === OK.repeat(3) && up.accepted === 3;
  }, "three answers in a row");
});

test("what the proxy cannot read passes through, and it is the server that invites a body", async (t) => {
  const probe = await probedRun(t);
  for (
    const request of [
      "FROB /a HTTP/1.1\r\nHost: h\r\n\r\n",
      "CONNECT far.example:443 HTTP/1.1\r\nHost: h\r\n\r\n",
      "\x16\x03\x01",
    ]
  ) {
    const up = await rawServer(t, (socket, text) => socket.write(`got ${text.length};`));
    const client = await probe.connect(up.port);
    client.write(request);
    await until(() => client.text === `got ${request.length};`, request);
    client.write("more");
    await until(() => up.text === `${request}more`, request);
  }
  const head = "PUT /a HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n";
  const invitation = "HTTP/1.1 100 Go on\r\n\r\n";
  const refusal = "HTTP/1.1 417 No\r\nContent-Length: 0\r\n\r\n";
  const willing = await rawServer(t, (socket, text) => socket.write(text === head ? invitation : OK));
  const client = await probe.connect(willing.port);
  client.write(head);
  await until(() => client.text);
  client.write("x");
  assert.match(
    await until(() => client.text.endsWith(OK) && client.text),
    /^HTTP\/1.1 100 [\w ]+\r\n\r\nHTTP\/1.1 200/,
  );
  const refused = await probe.connect((await rawServer(t, (socket) => socket.write(refusal))).port);
  refused.write(head);
  assert.equal(await until(() => refused.text), refusal);
});

test("large bodies and WebSockets pass, and a rule can still edit an answer", async (t) => {
  const routes = { "/edited": [{ headerTransform: { response: "(headers) => ({ ...headers, extra: '1' })" } }] };
  const probe = await probedRun(t, { discover: true, routes });
  const up = await t.upstream();
  const size = 6_000_000;
  assert.ok(
    (await probe.call(`${up.url}/bytes?n=${size}`, [], { method: "PUT", body: pattern(size) })).body.equals(
      pattern(size),
    ),
  );
  assert.ok(up.seen[0].body.equals(pattern(size)));
  assert.equal((await probe.call(`${up.url}/edited`)).headers.extra, "1");
  const socket = await openSocket(t, `http://127.0.0.1:${(await probe.route("127.0.0.1", up.port)).port}/ws`);
  socket.send("hello");
  assert.equal(await until(() => socket.messages[0]), "hello");
  socket.close(1000);
  await until(() => socket.closeCode === 1000 && up.sockets.size === 0);
});

test("a connection that a fault left unused serves the retry, and is closed when its test ends", async (t) => {
  const routes = { "/once": [{ when: { first: 1 }, fail: { status: 503 } }], "/never": [{ fail: { status: 503 } }] };
  const probe = await probedRun(t, { discover: true, routes });
  const up = await rawServer(t, (socket) => socket.end(OK));
  probe.begin("test_a.py::a");
  assert.equal((await probe.call(`${up.url}/once`)).status, 503);
  assert.equal((await probe.call(`${up.url}/once`)).status, 200);
  assert.equal(up.accepted, 1);
  const pooled = await probe.connect(up.port);
  pooled.write("GET /never HTTP/1.1\r\nHost: h\r\n\r\n");
  await until(() => pooled.text && up.accepted === 2);
  probe.end("test_a.py::a");
  await until(() => up.sockets.size === 0);
  pooled.write(GET);
  await until(() => pooled.text.endsWith(OK));
});

test("a duplicate reaches a server that takes one request a connection, and leaves no connection open", async (t) => {
  const probe = await probedRun(t, { discover: true, global: [{ duplicate: {} }] });
  for (const connection of ["close", "keep-alive"]) {
    const up = await t.upstream((res) => res.writeHead(200, { connection }).end("ok"));
    assert.equal((await probe.call(`${up.url}/a`, [], { method: "POST", body: "1" })).text, "ok");
    await until(() => up.seen.length === 2, `the copy, with ${connection}`);
    await until(() => up.sockets.size === 0, `a close, with ${connection}`);
  }
});

test("a server's closing of an idle connection does not cut a fault's wait short", async (t) => {
  const probe = await probedRun(t, { discover: true, routes: { "/slow": [{ latency: { ms: 300 } }] } });
  const up = await startRawUpstream(t, (socket) => socket.write(OK));
  const client = await probe.connect(up.port);
  client.write(GET);
  await until(() => client.text === OK);
  client.write("GET /slow HTTP/1.1\r\nHost: h\r\n\r\n");
  const control = new URL(probe.env.CHAOS_CONTROL_URL).port;
  await until(async () => (await send(control, "/_chaos/stats")).json.rules[0].fired === 1);
  up.hangUp();
  await until(() => /x-chaos-faults: latency[^]*ok$/.test(client.text));
});

test("gRPC passes on one connection of its own, and a lost connection is lost to the client", async (t) => {
  const probe = await probedRun(t);
  const up = await http2Upstream(t);
  const client = session(t, `http://127.0.0.1:${(await probe.route("127.0.0.1", up.port)).port}`);
  for (const call of await Promise.all([rpc(client, "Add"), rpc(client, "Add")])) {
    assert.deepEqual([call.body, call.fields["grpc-status"]], [messages("a", "b", "c"), "0"]);
  }
  assert.equal(up.sockets.size, 1);
  client.close();
  await until(() => up.sockets.size === 0);

  const idle = session(t, `http://127.0.0.1:${(await probe.route("127.0.0.1", up.port)).port}`);
  await rpc(idle, "Add");
  up.hangUp();
  await until(() => idle.destroyed);

  const dying = await http2Upstream(t, () => dying.hangUp());
  const doomed = session(t, `http://127.0.0.1:${(await probe.route("127.0.0.1", dying.port)).port}`);
  const call = open(doomed, "/a", {}, { endStream: true });
  assert.equal((await call.closed).status, undefined);
  await until(() => doomed.destroyed);
});

test("a TLS server is reached unverified, under the client's own name and protocols, and only then is a CA made", async (t) => {
  const probe = await probedRun(t);
  const identity = await selfMade();
  const old = await t.upstream((res) => res.end(res.socket.servername), identity);
  await probe.call(`${(await t.upstream()).url}/plain`);
  assert.ok(!existsSync(probe.plan.caFile));
  const route = await probe.route("localhost", old.port, true);
  assert.equal(route.tls, true);
  const ca = readFileSync(probe.plan.caFile, "utf8");
  const options = {
    host: "127.0.0.1",
    port: route.port,
    ca,
    servername: "api.localhost",
    ALPNProtocols: ["h2", "http/1.1"],
  };
  const client = await wireOf(t, tls.connect(options), "secureConnect");
  assert.notEqual(client.socket.alpnProtocol, "h2");
  client.write(GET);
  await until(() => client.text.endsWith("api.localhost"));
  client.socket.end();
  await until(() => old.sockets.size === 0);

  const up = await http2Upstream(t, (stream) => (stream.respond(), stream.end("two")), { tls: identity });
  const { port } = await probe.route("127.0.0.1", up.port, true);
  assert.equal((await ask(session(t, `https://127.0.0.1:${port}`, { ca }), "/a")).text, "two");
  assert.equal(up.sockets.size, 1);

  const plain = await rawServer(t, (socket) => socket.end("HTTP/1.1 400 Bad\r\n\r\n"));
  const mistaken = tls.connect({ ...options, port: (await probe.route("localhost", plain.port, true)).port });
  t.defer(() => mistaken.destroy());
  await assert.rejects(once(mistaken, "secureConnect"));
});

test("only named hosts and, with discover, listening local servers are redirected", async (t) => {
  const [up, named, standIn, gone] = await Promise.all([1, 2, 3, 4].map(() => t.upstream()));
  await gone.stop();
  const services = { pay: { host: "pay.example", target: standIn.url }, own: { host: `127.0.0.1:${named.port}` } };
  const isRedirected = async (probe, host, port) => (await probe.route(host, Number(port))).port !== undefined;
  for (const [discover, redirects, takesLocal] of [[true, true, true], [true, false, false], [false, true, false]]) {
    const probe = await probedRun(t, { services, discover }, { redirects });
    for (const host of ["localhost", "127.0.0.1", "0.0.0.0"]) {
      assert.equal(await isRedirected(probe, host, up.port), takesLocal);
    }
    assert.equal((await probe.call("http://pay.example:8123/_chaos/health")).json.url, "/_chaos/health");
    assert.equal(standIn.seen.at(-1).headers.host, "pay.example:8123");
    const { port } = await probe.route("127.0.0.1", named.port);
    assert.equal((await send(port, "/a")).status, 200);
    const direct = [
      ["far.example", 80],
      ["127.0.0.1", gone.port],
      ["localhost", new URL(probe.env.CHAOS_URL).port],
      ["127.0.0.1", port],
      ["a b", 80],
      ["localhost", 0],
    ];
    for (const [host, port] of direct) assert.equal(await isRedirected(probe, host, port), false, `${host}:${port}`);
    const garbled = await connect(t, probe.plan.routePort);
    garbled.write("what?\n");
    assert.equal(await until(() => garbled.text), "{}\n");
    assert.deepEqual((await probe.finish()).records.map(({ service }) => service), ["pay", "own"]);
  }
});
