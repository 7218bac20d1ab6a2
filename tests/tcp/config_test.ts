import assert from "node:assert/strict";
import { redactText } from "../../src/base/redact/output.ts";
import { createApp, startServer } from "../../src/mod.ts";
import { readConfigValue } from "../../src/rules/config/read.ts";
import { test } from "../support/world.ts";
import { dial, echo, forDb, tcpServer, withDb } from "./support.ts";

const services = { db: "tcp://localhost:5432" };

Deno.test("what cannot work on a TCP service is refused, with its place and the remedy", () => {
  const withTarget = (target) => ({ services: { db: target } });
  const withRule = (rule) => ({ services, global: forDb(rule) });
  const cases = [
    [withTarget("tcp://localhost"), /services.db.target: expected a port/],
    [withTarget("kafka://localhost"), /expected a port after the host/],
    [withTarget("tcp://localhost:70000"), /one host and a port/],
    [withTarget("mongodb://me:S3cret@a:1,b:2/x"), /one host and a port.*"mongodb:\/\/\[redacted\]@a:1,b:2\/x"/],
    [withTarget("redis://${HOST}:1"), /one host and a port/],
    [withTarget("mongodb+srv://cluster.test"), /a TCP port/],
    [withTarget("udp://localhost:53"), /a TCP port/],
    [withTarget("tcp://localhost:5432/shop"), /only a host and a port/],
    [withTarget("htp://localhost:4000"), /expected http:\/\//],
    [withTarget("ws://localhost:4000"), /expected http:\/\//],
    [withTarget({ target: services.db, host: "db.test" }), /db.host: host needs HTTP/],
    [withTarget({ target: services.db, upstream: { insecure: true } }), /upstream needs HTTP/],
    [withTarget({ target: services.db, replay: "a.har" }), /replay needs HTTP/],
    [{ target: services.db }, /only a service's target may be TCP/],
    [withRule({ fail: { status: 503 } }), /global\[0\].fail: fail needs HTTP, and db is a TCP service; .* latency/],
    [withRule({ throttle: { rate: 1, key: "a" } }), /throttle.key: key needs HTTP/],
    [withRule({ when: { method: "GET" }, hang: {} }), /when.method: method needs HTTP/],
    [withRule({ when: { body: { a: "b" } }, hang: {} }), /write the text to look for/],
    [
      { target: "demo", global: [{ when: { bytes: 5 }, hang: {} }] },
      /when.bytes: bytes is the size of a message to a TCP/,
    ],
    [{ services, routes: { "/x": forDb({ hang: {} }) } }, /move this rule to global/],
    [{ services, stubs: { "/x": forDb({ status: 200 }) } }, /a stub needs HTTP/],
  ];
  for (const [config, message] of cases) assert.throws(() => readConfigValue(config), message);
  assert.throws(() => createApp({ services }), /services.db.target: a TCP service needs a socket/);
});

test("the library and run give the target's own URL at the proxy's port, and tcp:// as a host and a port", async (t) => {
  const db = await tcpServer(t);
  const urls = (at) => ({
    a: `tcp://${at.a}`,
    b: `postgresql+psycopg://Me:x@S3cret@${at.b}/Shop?sslmode=disable`,
    c: `redis://${at.c}?password=AbC`,
    d: `jdbc:sqlserver://${at.d};databaseName=Shop`,
    e: `nats://S3cret@${at.e}/`,
  });
  const each = (valueOf) => Object.fromEntries([..."abcde"].map((name) => [name, valueOf(name)]));
  const config = { port: 0, services: urls(each(() => `127.0.0.1:${db.port}`)) };
  const server = await startServer(config);
  t.defer(server.close);
  const portIn = (url) => Number(/127.0.0.1:(\d+)/.exec(url)[1]);
  assert.deepEqual(server.services, urls(each((name) => `127.0.0.1:${portIn(server.services[name])}`)));
  await echo(await dial(t, portIn(server.services.d)), "a");
  assert.doesNotMatch(await (await fetch(`${server.url}/_chaos/health`)).text(), /S3cret|AbC/);
  assert.doesNotMatch(redactText(Object.values(server.services).join("\n"), []), /S3cret|AbC/);

  const file = t.file("chaos.json", JSON.stringify(config));
  const { stdout } = await t.cli(["run", "--config", file, "--", "sh", "-c", "echo $CHAOS_URL_A $CHAOS_URL_B"]);
  assert.match(stdout, /^127.0.0.1:\d+ postgresql\+psycopg:\/\/Me:x@S3cret@127.0.0.1:\d+\/Shop\?sslmode=disable$/m);
  const { run } = await t.serve(["--config", file]);
  assert.doesNotMatch(run.stdout, /S3cret|AbC/);
});

test("a posted config may name only the allowed hosts and ports, whatever the scheme, and never the proxy", async (t) => {
  const [db, allowed, other] = [await tcpServer(t), await tcpServer(t), await tcpServer(t)];
  const options = { token: "t", allowedTargets: [`redis://127.0.0.1:${allowed.port}`] };
  const p = await t.library({ services: { db: db.target } }, options);
  const post = async (target) => (await p.reload({ services: { db: target } }, { authorization: "Bearer t" })).json;
  for (const target of [allowed.target, `postgres://a:b@127.0.0.1:${db.port}/x`]) assert.ok((await post(target)).ok);
  for (const port of [other.port, p.up.port]) {
    assert.match(
      (await post(`redis://127.0.0.1:${port}`)).error,
      new RegExp(`tcp://127.0.0.1:${port} is not an allowed`),
    );
  }
  assert.match((await post(`http://127.0.0.1:${db.port}`)).error, /not an allowed origin/);
  const looped = await p.server.reloadConfig({ services: { db: p.server.services.db } });
  assert.match(looped.error, /is this proxy itself/);
});

test("a lane is told that its rules cannot reach a TCP service", async (t) => {
  const { p } = await withDb(t);
  assert.match((await p.lane("a", { global: forDb({ hang: {} }) })).json.warnings[0], /a TCP connection has no lane/);
});

test("a sweep writes to no remote database unasked", async (t) => {
  t.file("chaos.yaml", "services: { db: tcp://db.test:5432 }");
  const { code, output } = await t.cli(["sweep", "--", "true"]);
  assert.equal(code, 1);
  assert.match(output, /not on this machine.*--live db.test:5432/s);
});
