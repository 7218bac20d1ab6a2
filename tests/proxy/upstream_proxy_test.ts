import assert from "node:assert/strict";
import { ask, intercepting, statusOf, tunnel } from "../services/support.ts";
import { connect, openSocket, until } from "../support/clients.ts";
import { http2Upstream, rpc, session } from "../support/http2.ts";
import { startHttpProxy } from "../support/http_proxy.ts";
import { identity } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

test("a plain request goes to upstream.proxy with its whole URL, and only that proxy gets the password", async (t) => {
  const [corporate, up] = [await startHttpProxy(t), await t.upstream()];
  const proxy = corporate.url.replace("//", "//Ann:P%40ss@");
  const p = await t.proxy({ target: `${up.url}/v1`, upstream: { proxy } }, { up });
  assert.equal((await p.send("/a?b=1", { body: "hi", headers: { "proxy-authorization": "mine" } })).status, 200);
  assert.deepEqual(corporate.lines(), [`POST ${up.url}/v1/a?b=1`]);
  assert.equal(corporate.seen[0].headers["proxy-authorization"], `Basic ${btoa("Ann:P@ss")}`);
  assert.deepEqual([up.seen[0].url, String(up.seen[0].body)], ["/v1/a?b=1", "hi"]);
});

test("TLS, HTTP/2, a WebSocket and another Host go through a tunnel, which is kept for the next request", async (t) => {
  const corporate = await startHttpProxy(t);
  const { ca, ...tls } = await identity("localhost");
  const through = (up, options) =>
    t.proxy({ upstream: { proxy: corporate.url, ca: t.file("ca.pem", ca), ...options } }, { up });
  const named = (up) => ({ ...up, url: up.url.replace("127.0.0.1", "localhost") });
  const [secure, plain] = [named(await t.upstream(undefined, tls)), await t.upstream()];
  const calls = [await http2Upstream(t), named(await http2Upstream(t, undefined, { tls }))];

  assert.deepEqual(await (await through(secure)).statuses(2, "/", { body: "hi" }), [200, 200]);
  for (const up of calls) {
    assert.equal((await rpc(session(t, (await through(up)).url), "Get")).fields["grpc-status"], "0");
  }
  const p = await through(plain, { preserveHost: true });
  await p.send("/", { headers: { host: "shop.test" } });
  assert.equal(plain.seen[0].headers.host, "shop.test");
  const socket = await openSocket(t, p.url);
  socket.send("hello");
  await until(() => socket.messages[0] === "hello");
  assert.deepEqual(corporate.lines(), [secure, ...calls, plain].map(({ url }) => `CONNECT ${new URL(url).host}`));
});

test("a proxy that gives no tunnel is named, with the cause and without its password", async (t) => {
  const answers = {
    "HTTP/1.1 407 Who\r\n\r\n": /did not accept the user and password/,
    "HTTP/1.1 100 Wait\r\n\r\nHTTP/1.1 403 No\r\n\r\n": /refused the tunnel with 403/,
    "SSH-2.0\r\n": /did not answer in HTTP/,
    "HTTP/1.1 2": /the proxy closed the connection/,
  };
  let answer;
  const corporate = await startHttpProxy(t, { greet: (socket) => socket.end(answer) });
  const proxy = corporate.url.replace("//", "//ann:hunter2@");
  const p = await t.proxy({ target: `https://localhost:${corporate.port}`, upstream: { proxy } });
  for (answer in answers) {
    const { status, text } = await p.send("/");
    assert.equal(status, 502);
    assert.match(text, answers[answer]);
    assert.ok(text.includes(`through the proxy 127.0.0.1:${corporate.port}`) && !text.includes("hunter2"), text);
    assert.equal((await p.lastEntry()).reachedUpstream, false);
  }
});

test("a client that leaves gives up the tunnel that was being opened for it", async (t) => {
  const corporate = await startHttpProxy(t, { greet: (socket) => socket.resume().on("end", () => socket.destroy()) });
  const p = await t.proxy({ target: `https://localhost:${corporate.port}`, upstream: { proxy: corporate.url } });
  const wire = await connect(t, p.port);
  wire.write("GET / HTTP/1.1\r\nhost: h\r\n\r\n");
  await until(() => corporate.seen.length === 1);
  wire.socket.destroy();
  await until(() => corporate.sockets.size === 0, "the tunnel to close");
});

test("real hosts and other hosts go through the top-level proxy, but a stand-in on this machine does not", async (t) => {
  const corporate = await startHttpProxy(t);
  const { ca, ...tls } = await identity("real.test");
  const [real, other] = [await t.upstream(undefined, tls), await t.upstream()];
  const upstream = { proxy: corporate.url, ca: t.file("ca.pem", ca) };
  const p = await intercepting(t, { upstream, services: { real: { host: "real.test" } } });
  assert.equal(statusOf(await ask(await p.open(), "GET /")), 200);
  assert.equal(statusOf(await ask(await p.open({ authority: `real.test:${real.port}` }), "GET /")), 200);
  const passed = await tunnel(t, p.port, `other.test:${other.port}`);
  assert.match(await ask(passed, "GET /tunnelled"), /"url":"\/tunnelled"/);
  const host = `other.test:${other.port}`;
  assert.equal((await p.send(`http://${host}/plain`, { headers: { host } })).json.url, "/plain");
  assert.deepEqual(corporate.lines(), [
    `CONNECT real.test:${real.port}`,
    `CONNECT ${host}`,
    `GET http://${host}/plain`,
  ]);
});

test("what a site says first is not lost behind its tunnel's answer", async (t) => {
  const corporate = await startHttpProxy(t, { greet: (socket) => socket.end("HTTP/1.0 200 OK\r\n\r\n220 mail\r\n") });
  const p = await intercepting(t, { upstream: { proxy: corporate.url } });
  const wire = await tunnel(t, p.port, "mail.test:25");
  await until(() => wire.ending);
  assert.match(wire.text, /^HTTP\/1.1 200 [^\r]*\r\n\r\n220 mail\r\n$/);
});

test("upstream.proxy is an http URL, is not the proxy itself, and with a token is one that is allowed", async (t) => {
  const [corporate, other] = [await startHttpProxy(t), await t.upstream()];
  const p = await t.library({ upstream: { proxy: corporate.url } }, { token: "t" });
  const post = (config) => p.reload(config, { authorization: "Bearer t" });
  assert.equal((await post({ upstream: { proxy: `127.0.0.1:${corporate.port}` } })).status, 200);
  assert.match((await post({ upstream: { proxy: other.url } })).text, /upstream\.proxy.*not an allowed origin/);
  assert.match((await post({ target: corporate.url })).text, /target.*not an allowed origin/);
  assert.match((await post({ upstream: { proxy: p.url } })).text, /the proxy's own address/);
  for (const proxy of ["socks5://127.0.0.1:1", "https://127.0.0.1:1", `${corporate.url}/proxy.pac`]) {
    assert.match((await post({ upstream: { proxy } })).text, /expected an HTTP proxy's URL/);
  }
});
