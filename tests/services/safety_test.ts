import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { OwnAddresses } from "../../src/net/http/own_addresses.ts";
import { Policy } from "../../src/rules/config/policy.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { OtherHosts } from "../../src/engine/proxy/other_hosts.ts";
import { parseTarget } from "../../src/net/http/target.ts";
import { exchange, until } from "../support/clients.ts";
import { startRawUpstream } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { ask, HOST, intercepting, secure, statusOf, tunnel } from "./support.ts";

test("on loopback, another host passes untouched and unrecorded, until it is intercepted", async (t) => {
  const p = await intercepting(t, { global: ["fail"] });
  const [other, echo] = [await t.upstream(), await startRawUpstream(t, (socket, text) => socket.write(text))];
  const headers = { host: "mine.test", "x-chaos-lane": "a", cookie: "chaos-lane=a" };
  assert.equal((await p.send(`${other.url}/_chaos/via/a/x`, { headers })).status, 200);
  assert.deepEqual([other.seen[0].url, other.seen[0].headers], ["/_chaos/via/a/x", {
    ...headers,
    connection: "keep-alive",
  }]);
  const wire = await tunnel(t, p.port, `127.0.0.1:${echo.port}`);
  wire.write("SSH-2.0");
  await until(() => wire.text.endsWith("\r\n\r\nSSH-2.0"));
  assert.deepEqual([await p.entries(), (await p.api("open")).entries], [[], []]);
  await p.reload({ services: { ...p.services, echo: { host: `127.0.0.1:${echo.port}` } } });
  await until(() => wire.ending);
  await echo.stop();
  await p.reload({ services: p.services });
  assert.match((await tunnel(t, p.port, `127.0.0.1:${echo.port}`)).text, /^HTTP\/1.1 502[^]*no answer from/);
});

test("beyond loopback it is never an open proxy", () => {
  const addresses = new OwnAddresses();
  addresses.add("0.0.0.0", 5000);
  for (const way of ["admit", "tunnelTo"]) {
    assert.throws(() => new OtherHosts(addresses)[way](parseTarget("http://127.0.0.1:9")), { status: 403 });
  }
  const isAllowed = (host, service) => {
    const { config } = readConfig(JSON.stringify({ services: { a: service } }));
    return new Policy().atStart(host, () => 5000)(config).length === 0;
  };
  for (const host of ["*", "*:443", "**", "*.*", "*.com", "api.*", "*pay.test", "1*"]) {
    assert.deepEqual([isAllowed("127.0.0.1", { host }), isAllowed("0.0.0.0", { host })], [true, false], host);
  }
  assert.ok(!isAllowed("0.0.0.0", { host: "*", target: "demo" }));
  for (const host of ["*.pay.test", "s3.*.pay.test", "pay"]) assert.ok(isAllowed("0.0.0.0", { host }), host);
});

test("with a token, a posted config may intercept and reach only what the guards allow", async (t) => {
  const [token, up] = ["a-long-enough-test-token", await t.upstream()];
  const pay = { host: HOST, target: up.url };
  const p = await t.proxy({ services: { pay } }, { up, token, allowedTargets: ["https://ok.test", "ported.test:81"] });
  const status = async (service) =>
    (await p.reload({ services: { service } }, { authorization: `Bearer ${token}` })).status;
  const allowed = [pay, { host: "ok.test" }, { host: "ok.test:443" }, { host: "ported.test:81" }, { target: up.url }];
  for (const service of allowed) assert.equal(await status(service), 200, JSON.stringify(service));
  const refused = [
    { host: HOST },
    { ...pay, host: "other.test" },
    { ...pay, target: "http://127.0.0.1:9" },
    { ...pay, upstream: { insecure: true } },
    { host: "*.ok.test" },
    { host: "ported.test" },
    { target: "http://127.0.0.1:9" },
  ];
  for (const service of refused) assert.equal(await status(service), 400, JSON.stringify(service));
  await p.server.reloadConfig({ target: p.url.replace(/\d+$/, "9"), services: { pay } });
  assert.equal(await status({ host: HOST, target: "http://127.0.0.1:9" }), 400);
  const { services, notices } = await p.api("health");
  assert.deepEqual([services, notices, (await p.send("/_chaos/ca.pem")).status], [[], [], 401]);
});

test("a request for the proxy itself is served once, and no service may lead back to it", async (t) => {
  const up = await t.upstream();
  const p = await t.proxy({ services: { all: { host: "*" }, own: up.url } }, { up });
  const own = (await p.api("health")).services[1].url;
  for (const url of [p.url, own]) {
    assert.equal((await p.send(`${url}/x`, { headers: { host: new URL(url).host } })).status, 200);
  }
  assert.deepEqual((await p.entries()).map(({ service }) => service), [null, "own"]);
  for (const a of [{ target: own }, { host: HOST, target: p.url }, { host: `localhost:${p.port}` }]) {
    assert.match((await p.reload({ services: { a } })).json.error, /is this proxy itself/);
  }
  // An address that only the connected socket shows to be the proxy's.
  await p.reload({ services: { a: { host: HOST, target: `http://[::ffff:127.0.0.1]:${p.port}` } } });
  const looped = await p.send("/_chaos/config", { headers: { host: HOST } });
  assert.deepEqual([looped.status, looped.headers["x-chaos-error"]], [508, "loop"], looped.text);
  const target = `http://[::ffff:127.0.0.1]:${p.port}`;
  await p.reload({ services: { a: { host: HOST, target, upstream: { http2: true } } } });
  assert.equal((await p.send("/", { headers: { host: HOST } })).status, 508);
});

test("a tunnel to the proxy itself is no loop, by whatever name", async (t) => {
  const p = await intercepting(t);
  for (const host of ["127.0.0.1", "[::ffff:127.0.0.1]"]) {
    assert.match(await ask(await tunnel(t, p.port, `${host}:${p.port}`), "GET /x"), /established\r\n\r\nHTTP\/1.1 200/);
  }
  assert.equal((await p.entries()).length, 2);
});

test("proxy variables that the proxy inherits send nothing back to it", async (t) => {
  const up = await t.upstream();
  const free = await t.upstream();
  await free.stop();
  const env = Object.fromEntries(["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map((name) => [name, free.url]));
  for (const listener of ["socket", "edge"]) {
    const args = ["run", "--listener", listener, "--target", up.url, "--port", String(free.port)];
    const script = `await fetch("${free.url}/${listener}", { signal: AbortSignal.timeout(5000) })`;
    await t.cli([...args, "--", Deno.execPath(), "eval", script], { env: { ...env, NO_PROXY: "", no_proxy: "" } });
  }
  assert.deepEqual(up.seen.map(({ url }) => url), ["/socket", "/edge"]);
});

test("a bad CONNECT, a bad host and a bad client each get a refusal or a notice, and the proxy goes on", async (t) => {
  const p = await intercepting(t);
  for (
    const authority of [
      "a..test:443",
      `${HOST}:0`,
      `${HOST}:99999`,
      "/x",
      `u@${HOST}:443`,
      `${"a".repeat(64)}.test:1`,
      "a%2e:1",
    ]
  ) {
    assert.equal(statusOf((await tunnel(t, p.port, authority)).text), 400, authority);
  }
  assert.match((await p.send(`ftp://${HOST}/x`)).text, /is not the address of a web host/);
  const inner = await p.open();
  assert.match(await ask(inner, `CONNECT ${HOST}:443`), /^HTTP\/1.1 400[^]*inside a tunnel/);

  const ssh = await tunnel(t, p.port, `${HOST}:22`);
  ssh.write("SSH-2.0-client\r\n");
  await until(() => ssh.ending);
  await assert.rejects(secure(t, p.port, {}));
  await exchange(t, p.port, "\x16\x03\x01\x00\x04\x01\x00\x00\x00");
  const { notices } = await until(async () => {
    const health = await p.api("health");
    return health.notices.length >= 3 && health;
  });
  assert.match(notices.join("\n"), /api.pay.test:22 something that is neither TLS nor HTTP/);
  assert.match(notices.join("\n"), /api.pay.test.*: it has to trust the proxy's CA/);
  assert.equal(statusOf(await ask(await p.open(), "GET /x")), 200);
});

test("a client that hangs up is not suspected where another trusts the certificate, and a silent one is told of", async (t) => {
  const p = await intercepting(t);
  const notices = async () => (await p.api("health")).notices.join();
  await tunnel(t, p.port, `${HOST}:25`);
  (await p.open()).socket.end();
  await until(async () => /hung up on its TLS handshake for api.pay.test/.test(await notices()));
  assert.match(await ask(await p.open(), "GET /a b"), /^HTTP\/1.1 400/);
  (await p.open()).socket.end();
  await until(async () => /api.pay.test:25 nothing/.test(await notices()));
  assert.doesNotMatch(await notices(), /hung up|neither/);
});

test("a tunnel to another host gets the grace of a shutdown", async (t) => {
  const p = await t.serve(["--intercept", HOST]);
  const echo = await startRawUpstream(t, (socket, text) => socket.write(text));
  const wire = await tunnel(t, p.port, `127.0.0.1:${echo.port}`);
  p.run.child.kill("SIGTERM");
  await until(async () => (await p.send("/_chaos/health")).error);
  wire.write("late");
  await until(() => wire.text.endsWith("late"));
});

test("serving overwrites nothing of the user's, does without the clients' files, and prints them for a new host", async (t) => {
  t.file("ca.pem", "mine");
  const p = await t.serve(["--ca-dir", t.dir]);
  await p.reload({ services: { a: { host: HOST } } });
  await until(() => p.run.stdout.includes("export HTTPS_PROXY="));
  rmSync(`${t.dir}/chaos-edge-clients`, { recursive: true });
  t.file("chaos-edge-clients", "in the way");
  const { run } = await t.serve(["--ca-dir", t.dir, "--intercept", HOST]);
  await until(() => run.stdout.includes("warning: the files for clients cannot be written"));
  assert.equal(readFileSync(`${t.dir}/ca.pem`, "utf8"), "mine");
});

test("with nothing intercepted, proxy requests go to the target, with one warning", async (t) => {
  const up = await t.upstream();
  const p = await t.serve(["--target", up.url]);
  for (let i = 0; i < 2; i++) assert.equal((await p.send(`http://other${i}.test/x`)).status, 200);
  assert.match((await tunnel(t, p.port)).text, /^HTTP\/1.1 400[^]*--intercept/);
  await until(() => p.run.output.includes("HTTP proxy"));
  assert.equal(p.run.output.match(/HTTP proxy/g).length, 1);
  assert.deepEqual(readdirSync(t.dir), []);
});

test("a tunnel passes its server's reset on as a reset", async (t) => {
  const p = await intercepting(t);
  const server = await startRawUpstream(t, (socket) => socket.resetAndDestroy());
  const wire = await tunnel(t, p.port, `127.0.0.1:${server.port}`);
  wire.write("hello");
  await until(() => wire.ending);
  assert.equal(wire.ending, "ECONNRESET");
});
