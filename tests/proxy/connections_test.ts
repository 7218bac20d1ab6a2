// What belongs to a connection and not to one request: sign-ins, tunnels, order, framing and TLS names.
import assert from "node:assert/strict";
import net from "node:net";
import tls from "node:tls";
import { fieldLines, requestLine } from "../../src/net/http1/head.ts";
import { listenOnSockets } from "../../src/net/listeners/socket_listener.ts";
import { connect, exchange, openSocket, pattern, range, sleep, until } from "../support/clients.ts";
import { gush, settled } from "../support/flow.ts";
import { RUNTIME } from "../support/processes.ts";
import { certificate, listening, respond, startRawUpstream } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const OK = "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok";
const head = (line, ...headers) => [`${line} HTTP/1.1`, "Host: h", ...headers, "", ""].join("\r\n");
const statuses = (text) => [...text.matchAll(/HTTP\/1.1 (\d+)/g)].map(([, status]) => Number(status));

/** Answers with the name of whoever last signed in on the connection. */
function whoAmI(res, { headers }) {
  res.socket.user = headers.authorization?.split(" ")[1] ?? res.socket.user;
  respond({}, `<${res.socket.user ?? "nobody"}>`)(res);
}

test("a connection that NTLM or Negotiate has signed in is its client's alone, and goes when that does", async (t) => {
  const p = await t.proxy({}, { reply: whoAmI });
  const [ann, bob] = [await connect(t, p.port), await connect(t, p.port)];
  ann.write(head("GET /x", "Authorization: NTLM ann"));
  await until(() => ann.text.includes("<ann>"));
  bob.write(head("GET /x", "Authorization: negotiate bob"));
  await until(() => bob.text.includes("<bob>"));
  assert.equal((await p.send("/x")).text, "<nobody>");
  for (const wire of [ann, bob]) wire.write(head("GET /x").repeat(3));
  await until(() => statuses(ann.text + bob.text).length === 8);
  assert.equal((ann.text + bob.text).match(/<\w+>/g).join(""), "<ann>".repeat(4) + "<bob>".repeat(4));
  for (const wire of [ann, bob]) wire.socket.destroy();
  await until(() => p.up.sockets.size <= 1);
  assert.equal((await p.send("/x")).text, "<nobody>");
});

if (RUNTIME !== "node") {
  test("the edge listener shares no signed-in connection, and HTTP_PROXY leaves its loopback calls alone", async (t) => {
    const [up, decoy] = [await t.upstream(whoAmI), await t.upstream()];
    const env = { HTTP_PROXY: decoy.url, http_proxy: decoy.url, NO_PROXY: "", no_proxy: "" };
    const p = await t.serve(["--target", up.url, "--listener", "edge"], { env });
    assert.equal((await p.send("/x", { headers: { authorization: "NTLM ann" } })).text, "<ann>");
    assert.deepEqual([(await p.send("/x")).text, (await p.send("/x", { body: "a" })).text], ["<nobody>", "<nobody>"]);
    await openSocket(t, p.url);
    assert.deepEqual([up.peers.length, decoy.sockets.size], [1, 0]);
  });
}

test("either end of a tunnel may stop sending, and still hear the other", async (t) => {
  const ends = [];
  const listen = (socket) => {
    const end = { socket, text: "" };
    socket.on("data", (data) => end.text += data).on("end", () => end.isOver = true);
    return end;
  };
  const server = net.createServer({ allowHalfOpen: true }, (socket) =>
    socket.once("data", (data) => {
      ends.push(listen(socket));
      socket.write(`HTTP/1.1 101 OK\r\nConnection: Upgrade\r\n${/Upgrade: \w+/.exec(data)}\r\n\r\n`);
    }));
  const p = await t.proxy({}, { up: await listening(t, server) });
  for (const protocol of ["websocket", "tcp"]) {
    for (const clientStops of [true, false]) {
      const client = listen(net.connect({ port: p.port, host: "127.0.0.1", allowHalfOpen: true }));
      t.defer(() => client.socket.destroy());
      client.socket.write(head("GET /x", "Connection: Upgrade", `Upgrade: ${protocol}`));
      await until(() => client.text.includes(`Upgrade: ${protocol}`));
      const [quiet, talker] = clientStops ? [client, ends.at(-1)] : [ends.at(-1), client];
      quiet.socket.end();
      await until(() => talker.isOver);
      talker.socket.end(pattern(1e6));
      await until(() => quiet.isOver);
      assert.ok(quiet.text.endsWith(`${pattern(1e6)}`), `${protocol} ${clientStops}`);
    }
  }
});

test("TE: trailers goes on, as this hop's own, and so does a transfer coding that is not undone", async (t) => {
  const up = await startRawUpstream(t, (socket) => socket.end("HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\nzz"));
  const p = await t.proxy({}, { up });
  const { text } = await exchange(t, p.port, head("GET /x", "TE: gzip, Trailers", "Connection: close, TE"));
  assert.match(up.received[0], /\r\nTE: trailers\r\nConnection: keep-alive, TE\r\n/);
  assert.match(text, /Transfer-Encoding: gzip, chunked\r\n[^]*\r\n2\r\nzz\r\n0\r\n\r\n$/);
});

test("a request that could be framed in two ways is refused in its turn, and none of it is forwarded", async (t) => {
  const p = await t.proxy();
  const ambiguous = [
    ["Content-Length: 5", "Transfer-Encoding: chunked"],
    ["Transfer-Encoding: chunked", "Content-Length: 5"],
    ["Content-Length: 5", "Content-Length: 6"],
    ["Content-Length: +5"],
    ["Content-Length : 5"],
    ["Transfer-Encoding: gzip"],
    ["Transfer-Encoding: chunked, gzip"],
    ["Transfer-Encoding: chunked", "Transfer-Encoding: identity"],
    ["X: 1\nContent-Length: 5"],
    ["X: 1", " Content-Length: 5"],
  ];
  for (const headers of ambiguous) {
    const text = `${head("GET /fine")}${head("POST /bad", ...headers)}0\r\n\r\n${head("GET /hidden")}`;
    assert.deepEqual(statuses((await exchange(t, p.port, text)).text), [200, 400], `${headers}`);
  }
  assert.deepEqual([...new Set(p.up.seen.map(({ url }) => url))], ["/fine"]);

  const wire = await connect(t, p.port);
  wire.write(`${head("POST /late", "Transfer-Encoding: chunked")}2\r\nhi\r\n`);
  await sleep(50);
  wire.write("zz\r\n");
  await until(() => wire.ending);
  assert.deepEqual([statuses(wire.text), (await p.lastEntry()).outcome], [[400], "client-left"]);
});

test("a response that could be framed in two ways is refused, and what follows one answers nobody", async (t) => {
  const answers = {
    "/both": "HTTP/1.1 200 OK\r\nContent-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    "/two": OK + OK.replace("ok", "no"),
    "/part": `${OK}HTTP/1.1 404 Stray\r\nX: `,
  };
  const up = await startRawUpstream(t, (socket, text) => socket.write(answers[text.split(" ")[1]] ?? OK));
  const p = await t.proxy({}, { up });
  assert.equal((await p.send("/both")).status, 502);
  for (const path of ["/two", "/x", "/part", "/x"]) {
    const { status, text } = await p.send(path, { method: "DELETE" });
    assert.deepEqual([status, text], [200, "ok"]);
  }
});

test("an edited body is not sent with both its length and a transfer coding", async (t) => {
  const p = await t.rules({ bodyTransformJSON: { request: { set: { a: 1 } } } });
  await exchange(
    t,
    p.port,
    `${head("PUT /x", "Connection: close", "Transfer-Encoding: x, chunked")}2\r\n{}\r\n0\r\n\r\n`,
  );
  assert.deepEqual([`${p.up.seen[0].body}`, p.up.seen[0].headers["transfer-encoding"]], ['{"a":1}', undefined]);
});

test("no head can be written with a line end or a NUL in it", () => {
  for (const bad of ["a\rb", "a\nb", "a\0b", "a\u010ab"]) {
    assert.throws(() => fieldLines(["x", bad]), /cannot be sent/);
    assert.throws(() => fieldLines([bad, "x"]), /cannot be sent/);
    assert.throws(() => requestLine("GET", `/${bad}`), /cannot be sent/);
  }
});

test("an upstream that does not read holds an upload back", async (t) => {
  const p = await t.proxy({}, { up: await startRawUpstream(t, (socket) => socket.pause()) });
  const wire = await connect(t, p.port);
  const block = pattern(65536);
  let written = 0;
  const more = () => {
    do written += block.length; while (wire.socket.write(block) && written < 4e8);
  };
  wire.write(head("PUT /x", "Content-Length: 500000000"));
  wire.socket.on("drain", more);
  more();
  await until(async () => {
    const before = written;
    await sleep(200);
    return written === before;
  });
  assert.ok(written < 64e6, `${written} bytes were taken`);
  p.up.hangUp();
  wire.socket.off("drain", more);
  await until(() => wire.text.startsWith("HTTP/1.1 502"));
});

test("a cut waits for the answers to the requests before it", async (t) => {
  const p = await t.proxy({
    routes: {
      "/slow": [{ latency: 60 }],
      "/drop": ["dropConnection"],
      "/reset": [{ dropConnection: { mode: "reset" } }],
    },
  });
  const { text } = await exchange(
    t,
    p.port,
    ["/slow", "/x", "/drop", "/y"].map((path) => head(`GET ${path}`)).join(""),
  );
  assert.deepEqual(text.match(/"\/\w+"/g), ['"/slow"', '"/x"']);
  const reset = await exchange(t, p.port, head("GET /slow") + head("GET /reset"));
  assert.deepEqual([statuses(reset.text), reset.ending], [[200], "ECONNRESET"]);
});

test("a client that was never asked for its body is not kept", async (t) => {
  const p = await t.proxy();
  const { text } = await exchange(t, p.port, head("PUT /_chaos/none", "Expect: 100-continue", "Content-Length: 2"));
  assert.match(text, /^HTTP\/1.1 403[^]*Connection: close/);
});

test("with a limit on heads, a slow one gets 408, while a slow answer or an idle connection does not", async (t) => {
  const slowly = async (request) => (await sleep(600), new Response(`${request.headers.get("host")} ${request.url}`));
  const listener = await listenOnSockets({ warn() {}, headMs: 500 })(slowly, { host: "127.0.0.1", port: 0 });
  t.defer(() => listener.close(0));
  const [silent, patient] = [await connect(t, listener.port), await connect(t, listener.port)];
  patient.write(head("GET /a?b"));
  await until(() => patient.text.endsWith("h http://localhost/a?b"));
  await sleep(600);
  patient.write(`${head("GET /again")}GET /never HTTP/1.1\r\n`);
  await until(() => patient.ending && silent.ending);
  assert.deepEqual([statuses(patient.text), statuses(silent.text)], [[200, 200, 408], [408]]);
});

test("an address is asked for the site that Host names, and may prove to be either", async (t) => {
  const [site, address] = [await certificate(t, "site", "DNS:shop.test"), await certificate(t, "ip", "IP:127.0.0.1")];
  const sayName = (res) => res.end(`${res.socket.servername}`);
  const [bySite, byAddress] = [await t.upstream(sayName, site), await t.upstream(sayName, address)];
  const env = { NODE_EXTRA_CA_CERTS: t.file("both.pem", `${site.cert}${address.cert}`) };
  const p = await t.serve(["--target", bySite.url], { env });
  const ask = (host) => p.send("/x", { headers: { host } });
  await p.reload({ target: bySite.url, upstream: { preserveHost: true } });
  assert.equal((await ask("shop.test:8443")).text, "shop.test");
  assert.match((await ask("other.test")).text, /^chaos-edge: no answer/);
  await p.reload({ target: byAddress.url, global: [{ headerTransform: { request: { set: { host: "set.test" } } } }] });
  assert.equal((await ask("h")).text, "set.test");
}, { needs: ["openssl"] });

test("an https body with no length is broken by a reset, unless TLS was closed first", async (t) => {
  const server = tls.createServer(
    await certificate(t, "up", "DNS:localhost"),
    (socket) => secure = socket.on("error", () => {}).once("data", () => socket.write("HTTP/1.1 200 OK\r\n\r\nabc")),
  );
  const { port } = await listening(t, server);
  // Only a bare socket can be reset, so one stands in front.
  let secure, tcp, inner;
  const front = net.createServer({ allowHalfOpen: true }, (socket) => {
    [tcp, inner] = [socket.setNoDelay(true), net.connect(port, "127.0.0.1").on("error", () => {})];
    tcp.pipe(inner).pipe(tcp, { end: false });
  });
  const up = await listening(t, front, "https");
  const p = await t.proxy({ upstream: { insecure: true } }, { up });
  const isWholeAfter = async (ending) => {
    const wire = await connect(t, p.port);
    wire.write(head("GET /", "Connection: close"));
    await until(() => wire.text.includes("abc"));
    ending();
    await until(() => wire.ending);
    inner.destroy();
    return wire.text.endsWith("0\r\n\r\n");
  };
  assert.equal(await isWholeAfter(() => tcp.resetAndDestroy()), false);
  assert.equal(await isWholeAfter(() => tcp.end()), true);
  assert.equal(await isWholeAfter(() => (inner.once("end", () => tcp.resetAndDestroy()), secure.end())), true);
}, { needs: ["openssl"] });

test("an upstream with no cipher in common is told apart from one that is down", async (t) => {
  // A fatal handshake_failure alert is all that such a server sends.
  const up = await startRawUpstream(t, (socket) => socket.end(Uint8Array.of(21, 3, 3, 0, 2, 2, 40)));
  const p = await t.proxy({ target: `https://127.0.0.1:${up.port}` }, { up });
  assert.match((await p.send("/x")).text, /ciphers or TLS versions that this runtime lacks/);
});

test("a base path that redirects to itself without the slash is followed, or explained", async (t) => {
  const reply = (res, { url }) =>
    url.startsWith("/shop/") ? respond({ location: url.replace("p/", "p") }, "moved", 308)(res) : res.end(url);
  const up = await t.upstream(reply);
  const p = await t.proxy({ target: `${up.url}/shop`, upstream: { rewriteUrls: true } }, { up });
  assert.equal((await p.send("/?a=1")).text, "/shop?a=1");
  assert.match((await p.send("/", { body: "a" })).text, /redirects to itself without the slash; set target to/);
});

test("answers and tunnels that are read at the same time keep their own bytes", async (t) => {
  const bodyOf = (n) => `<${n}>`.repeat(n % 2 ? 10 : 60_000);
  const up = await startRawUpstream(t, (socket, text) => {
    const n = Number(/GET \/(\d+)/.exec(text)[1]);
    const lines = text.includes("Upgrade: x")
      ? "101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: x"
      : `200 OK\r\ncontent-length: ${bodyOf(n).length}`;
    socket.write(`HTTP/1.1 ${lines}\r\n\r\n${bodyOf(n)}`);
  });
  const p = await t.proxy({ global: [{ latency: { ms: 20, phase: "response" } }] }, { up });
  const wires = await Promise.all(range(16).map(() => connect(t, p.port)));
  wires.forEach((wire, n) => wire.write(head(`GET /${n}`, ...n < 8 ? ["Connection: Upgrade", "Upgrade: x"] : [])));
  for (const [n, wire] of wires.entries()) {
    const body = () => wire.text.split("\r\n\r\n")[1] ?? "";
    await until(() => body().length >= bodyOf(n).length);
    assert.ok(body() === bodyOf(n), `${n}`);
  }
});

test("a tunnel whose client does not read holds the upstream back", async (t) => {
  let flow;
  const up = await startRawUpstream(t, (socket) => {
    socket.write("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n");
    flow = gush(socket.on("error", () => {}));
  });
  const p = await t.proxy({}, { up });
  const client = net.connect(p.port, "127.0.0.1").on("error", () => {}).pause();
  t.defer(() => client.destroy());
  client.write(head("GET /x", "Connection: Upgrade", "Upgrade: x"));
  await until(() => flow);
  assert.ok(await settled(flow) < 32e6);
});
