// Each input here once took minutes or gigabytes. None is timed: unfixed, it would outlast the client's patience.
import assert from "node:assert/strict";
import net from "node:net";
import process from "node:process";
import { gzipSync } from "node:zlib";
import { HeaderList } from "../../src/net/http/header_list.ts";
import { endToEnd } from "../../src/net/http/hop_by_hop.ts";
import { takeLane } from "../../src/engine/proxy/lane_choice.ts";
import { IncomingRequest } from "../../src/engine/proxy/request.ts";
import { connect, exchange, range, send, sleep, until } from "../support/clients.ts";
import { launch, MAIN, portOf, RUNTIME } from "../support/processes.ts";
import { startRawUpstream } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const SPACES = " ".repeat(2e6);
const gzipped = (text) => ({
  body: gzipSync(text),
  headers: { "content-type": "application/json", "content-encoding": "gzip" },
});

test("headers full of spaces are read in one pass", () => {
  const headers = new HeaderList([
    "cookie",
    `a=1; chaos-lane="x${SPACES}y" `,
    "connection",
    `a${SPACES}b, c`,
    "c",
    "1",
  ]);
  assert.equal(takeLane("/", headers).lane, `x${SPACES}y`);
  assert.deepEqual(endToEnd(headers), ["cookie", "a=1"]);
});

test("a query is parsed once, however many rules ask", () => {
  const request = new IncomingRequest({ target: "/", headers: new HeaderList() }, {}, "/?a=1&a=%32");
  assert.deepEqual([...request.query], [["a", ["1", "2"]]]);
  assert.equal(request.query, request.query);
});

test("a config's long values are refused or taken in one pass", async (t) => {
  const p = await t.proxy();
  const long = [
    [{ global: [{ latency: `${"1".repeat(5e5)}x\ny` }] }, 400],
    [{ target: `http://127.0.0.1:1${"/".repeat(9e5)}x` }, 200],
    [{ routes: { [`/${"\\{a:".repeat(1e5)}`]: ["fail"] } }, 400],
  ];
  for (const [config, status] of long) assert.equal((await p.reload(config)).status, status);
});

test("a route's regular expression cannot stall the proxy, and one that RE2 lacks still works", async (t) => {
  const p = await t.proxy({
    routes: { "/posts/{slug:([a-z0-9]+-?)+}": ["fail"], "/users/{name:(?!admin)([a-z]+-?)+}": ["fail"] },
  });
  const hard = `${"a".repeat(60)}_`;
  const statuses = [];
  for (const path of ["/posts/A-b", `/posts/${hard}`, "/users/bob", "/users/admin"]) {
    statuses.push((await p.send(path)).status);
  }
  assert.deepEqual(statuses, [503, 200, 503, 200]);
  assert.match((await p.send(`/users/${hard}`)).text, /took over 100 ms on this path/);
  assert.match((await p.send(`/posts/${"a".repeat(8193)}`)).text, /8192 characters at most/);
});

test("JSON that repeats a key, or hangs many numbers from a long one, is edited in one pass", async (t) => {
  const p = await t.proxy({
    routes: {
      "/repeated": [{ bodyTransformJSON: { request: { delete: ["email"] } } }],
      "/long": [{ bodyTransform: { request: "(body) => ({ ...body, b: 2 })" } }],
    },
  });
  await p.send("/repeated", gzipped(`{${'"email":1,'.repeat(2e5)}"b":1,"email":2}`));
  const long = `{"${"k".repeat(1e6)}":[${"1.0,".repeat(1e5)}1]`;
  await p.send("/long", gzipped(`${long}}`));
  assert.ok(`${p.up.seen[0].body}` === '{"b":1}' && `${p.up.seen[1].body}` === `${long},"b":2}`);
});

test("a body in thousands of codings passes undecoded", async (t) => {
  const p = await t.rules({ bodyTransformJSON: { request: { set: { a: 1 } } } });
  await p.send("/x", { json: {}, headers: { "content-encoding": "br,".repeat(2e4) } });
  assert.match((await p.lastEntry()).faults[0].detail, /encoded more than 5 times/);
});

test("pipelined requests are served up to their limit, and past it their connection is closed", async (t) => {
  const p = await t.proxy({ target: "demo", routes: { "/ever": ["hang"] } });
  const [modest, greedy] = [await connect(t, p.port), await connect(t, p.port)];
  for (const round of [1, 2]) {
    modest.write("GET /users/1 HTTP/1.1\r\nhost: h\r\n\r\n".repeat(1000));
    await until(() => modest.text.split("HTTP/1.1 200").length - 1 === round * 1000);
  }
  greedy.write("GET /ever HTTP/1.1\r\nhost: h\r\n\r\n".repeat(20_000));
  await until(() => greedy.ending);
  assert.equal((await p.api("stats")).rules[0].fired, 1024);
});

if (process.platform === "linux") {
  test("past the limit on open files clients are turned away, and everything works when they have gone", async (t) => {
    const up = await t.upstream();
    const save = (more) => t.file("chaos.yaml", JSON.stringify({ target: up.url, ...more }));
    save();
    const run = launch(t, ["prlimit", "--nofile=200:200", ...MAIN, "--port", "0"]);
    const port = await portOf(run);
    const first = await connect(t, port);
    let refusals = "";
    const idle = range(300).map(() =>
      net.connect(port, "127.0.0.1").on("error", () => {}).on("data", (data) => refusals += data)
    );
    t.defer(() => idle.forEach((socket) => socket.destroy()));
    await until(() => /503[^]*overloaded[^]*limit of 200 open files/.test(refusals));

    // Meanwhile a client that is in is served, a module loads, and the file is read.
    save({ global: [{ latency: 1 }] });
    await until(() => /is now version 2/.test(run.output));
    first.write("GET /_chaos/ HTTP/1.1\r\nhost: localhost\r\n\r\nGET /x HTTP/1.1\r\nhost: h\r\n\r\n");
    await until(() => /<html[^]*x-chaos-faults: latency/.test(first.text));
    for (const socket of idle) socket.destroy();
    await until(async () => (await send(port, "/x", { leaveAfter: 1000 })).status === 200);
  }, { needs: ["prlimit"] });
}

if (process.platform === "linux" && RUNTIME !== "node") {
  test("the edge listener serves again after running out of open files", async (t) => {
    const port = await portOf(launch(t, ["prlimit", "--nofile=200:200", ...MAIN, "--port", "0", "--listener", "edge"]));
    const idle = range(300).map(() => net.connect(port, "127.0.0.1").on("error", () => {}));
    await until(() => idle.every((socket) => !socket.connecting));
    await sleep(300);
    for (const socket of idle) socket.destroy();
    await until(async () => (await send(port, "/users", { leaveAfter: 1000 })).status === 200);
  }, { needs: ["prlimit"] });
}

test("a head's limit counts its line ends, and trailers past it are not blamed on the upstream", async (t) => {
  const lines = (kib) => "a: b\r\n".repeat(kib * 1024 / 6);
  const answers = {
    "/": "HTTP/1.1 204 OK\r\n\r\n",
    "/head": `HTTP/1.1 204 OK\r\n${lines(129)}\r\n`,
    "/trailers": `HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n1\r\na\r\n0\r\n${lines(129)}\r\n`,
  };
  const up = await startRawUpstream(
    t,
    (socket, text) => /^GET /.test(text) && socket.write(answers[text.split(" ")[1]]),
  );
  const p = await t.serve(["--target", up.url]);
  const ask = async (more) => (await exchange(t, p.port, `GET / HTTP/1.1\r\nconnection: close\r\n${more}\r\n`)).text;
  assert.match(await ask(lines(129)), /^HTTP\/1.1 431/);
  assert.match(await ask(lines(126)), /^HTTP\/1.1 204/);
  assert.match((await p.send("/head")).text, /head is over 128 KiB, which is this proxy's limit/);
  assert.equal((await p.send("/trailers")).complete, false);
  await until(() => /trailers are over 128 KiB, which is this proxy's limit/.test(p.run.output));
});
