import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import { test } from "../../support/world.ts";
import { listening, startRawUpstream } from "../../support/upstreams.ts";
import { PROJECT, project, PROXY_URL, PYTHON, withPython } from "./support.ts";
import { createAuthority } from "../../../src/net/tls/authority.ts";

const PROXIED = { http_proxy: PROXY_URL, HTTPS_PROXY: PROXY_URL, https_proxy: PROXY_URL, grpc_proxy: PROXY_URL };
const script = (p, options) => p.run([PYTHON, "-W", "error", "app.py"], options);

const CLIENTS = {
  "http-client": [],
  urllib: [],
  urllib3: ["urllib3"],
  requests: ["requests"],
  botocore: ["botocore"],
  httplib2: ["httplib2"],
  httpx: ["httpx"],
  "httpx-async": ["httpx"],
  httpx2: ["httpx2"],
  aiohttp: ["aiohttp"],
  "aiohttp-uvloop": ["aiohttp", "uvloop", "aiodns"],
  tornado: ["tornado"],
};

for (const [name, modules] of Object.entries(CLIENTS)) {
  test(`${name} is redirected, trusts the CA, and reports each call with its line, port and limit`, async (t) => {
    const p = await project(t, {
      "clients.py": readFileSync(`${PROJECT}/clients.py`, "utf8"),
      "app.py": `import sys
from clients import CLIENTS
for origin in sys.argv[2:]:
    with CLIENTS[sys.argv[1]]() as call:
        assert call("GET", origin + "/a?b=1")[0] == 200
        assert call("POST", origin + "/c")[0] == 200`,
    });
    // Tornado looks names up in another thread, where only the hook for named hosts sees it.
    const host = name === "tornado" ? "localhost" : "api.test";
    const env = { ...PROXIED, TIMEOUT_MS: "25000", CA_FILE: t.file("other.pem", (await createAuthority()).cert) };
    const run = await p.run([PYTHON, "app.py", name, `http://${host}`, `https://${host}`], { env });
    const seen = [...p.plain.seen, ...p.secure.seen];
    assert.deepEqual(seen.map(({ headers }) => headers.host), [host, host, host, host]);
    assert.deepEqual(
      run.of("call").map((call) => [call.method, call.url, call.localPort, call.timeoutMs]),
      seen.map(({ method, url, port }, i) => [method, `${i < 2 ? "http" : "https"}://${host}${url}`, port, 25000]),
    );
    assert.deepEqual(run.of("call").map((call) => p.linesOf(call).at(-1).slice(13, 16)), ["GET", "POS", "GET", "POS"]);
    assert.deepEqual([run.of("port"), run.of("unswept")], [[], []]);
  }, withPython(...modules));
}

test("each stream of an HTTP/2 connection is a call", async (t) => {
  const p = await project(t, {
    "app.py": `import asyncio, httpx
with httpx.Client(http1=False, http2=True) as client:
    assert client.get("http://api.test:81/sync").http_version == "HTTP/2"
async def main():
    async with httpx.AsyncClient(http1=False, http2=True, timeout=None) as client:
        await asyncio.gather(client.get("http://api.test:81/one"), client.get("http://api.test:81/two"))
asyncio.run(main())`,
  });
  p.routes[81] = (await listening(t, http2.createServer((_, res) => res.end()))).port;
  const calls = (await script(p)).of("call");
  assert.deepEqual(calls.map(({ url, timeoutMs }) => `${url} ${timeoutMs}`).sort(), [
    "http://api.test:81/one null",
    "http://api.test:81/sync 5000",
    "http://api.test:81/two null",
  ]);
  assert.match(p.linesOf(calls[2])[0], /gather/);
}, withPython("httpx", "h2"));

test("gRPC channels are redirected with their authority, and their calls have lines", async (t) => {
  const p = await project(t, {
    "app.py": `import asyncio, grpc
def check(call):
    assert call == b""
roots = grpc.ssl_channel_credentials(open("other.pem", "rb").read())
with grpc.insecure_channel("api.test:81") as channel:
    check(channel.unary_unary("/shop.Cart/Get")(b"", timeout=25))
with grpc.secure_channel("dns:///api.test:444", grpc.composite_channel_credentials(roots, grpc.access_token_call_credentials("t"))) as channel:
    check(channel.unary_unary("/shop.Cart/Add").future(b"").result())
async def main():
    async with grpc.aio.secure_channel("api.test:444", roots) as channel:
        async for message in channel.unary_stream("/shop.Cart/List")(b""): check(message)
asyncio.run(main())
grpc.insecure_channel("unix:none.sock").unary_unary("/shop.Cart/Drop").future(b"").exception()`,
    "other.pem": (await createAuthority()).cert,
  });
  const seen = [];
  const serve = (req, res) => {
    seen.push([req.headers[":authority"], req.headers.authorization]);
    res.writeHead(200, { "content-type": "application/grpc" }).addTrailers({ "grpc-status": "0" });
    req.resume().on("end", () => res.end(new Uint8Array(5)));
  };
  p.routes[81] = (await listening(t, http2.createServer(serve))).port;
  p.routes[444] = (await listening(t, http2.createSecureServer(p.identity, serve))).port;
  const run = await p.run([PYTHON, "app.py"], { env: PROXIED });
  assert.deepEqual(seen, [["api.test:81", undefined], ["api.test:444", "Bearer t"], ["api.test:444", undefined]]);
  assert.deepEqual(run.of("call").map((call) => [call.url, call.timeoutMs, /Cart.(\w+)/.exec(p.linesOf(call)[0])[1]]), [
    ["http://api.test:81/shop.Cart/Get", 25000, "Get"],
    ["https://api.test:444/shop.Cart/Add", null, "Add"],
    ["https://api.test:444/shop.Cart/List", null, "List"],
  ]);
  assert.match(run.of("unswept")[0].why, /Unix/);
}, withPython("grpc"));

test("a call's frames reach the line that handed it to a task or a thread", async (t) => {
  const p = await project(t, {
    "app.py": `import asyncio, io, threading, anyio, boto3, httpx, uvloop
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen
API = "http://localhost/"
async def main():
    async with httpx.AsyncClient() as client:
        await asyncio.wait_for(client.get(API + "wait_for"), 30)
        await asyncio.gather(client.get(API + "gather"))
        task = asyncio.create_task(client.get(API + "create_task"))
        await task
        async with anyio.create_task_group() as group:
            group.start_soon(client.get, API + "start_soon")
    await asyncio.get_running_loop().run_in_executor(None, urlopen, API + "run_in_executor")
    await anyio.to_thread.run_sync(urlopen, API + "first_job")
    await anyio.to_thread.run_sync(urlopen, API + "second_job")
asyncio.run(main())
uvloop.run(main())
with ThreadPoolExecutor(1) as pool:
    pool.submit(urlopen, API + "first_submit")
    pool.submit(urlopen, API + "second_submit")
threading.Thread(target=urlopen, args=[API + "Thread"]).start()
boto3.client("s3", endpoint_url="http://localhost:81").upload_fileobj(io.BytesIO(b"x"), "bucket", "upload_fileobj")`,
  });
  p.routes[81] = (await t.upstream((res) => res.end())).port;
  const calls = (await p.run([PYTHON, "app.py"])).of("call");
  assert.equal(calls.length, 18);
  for (const call of calls) assert.ok(p.linesOf(call)[0].includes(`"${call.url.split("/").at(-1)}"`), call.url);
}, withPython("httpx", "boto3", "uvloop"));

test("a mocked call that chaos-edge does not take is no call, and is listed", async (t) => {
  const p = await project(t, {
    "app.py": `import http.client, httpx, requests, requests_mock, responses, respx, vcr
from unittest import mock
with responses.RequestsMock() as mocked:
    mocked.get("http://api.test/")
    requests.get("http://api.test/")
with respx.mock:
    respx.get("http://api.test/")
    httpx.get("http://api.test/")
with requests_mock.Mocker() as mocked:
    mocked.get("http://api.test/")
    requests.get("http://api.test/")
with vcr.use_cassette("tape.yaml"):
    requests.get("http://api.test/")
httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200))).get("http://api.test/")
with mock.patch("socket.create_connection"):
    http.client.HTTPConnection("api.test").request("GET", "/")`,
    "tape.yaml": JSON.stringify({
      version: 1,
      interactions: [{
        request: { method: "GET", uri: "http://api.test/", headers: {}, body: null },
        response: { status: { code: 200, message: "OK" }, headers: {}, body: { string: "" } },
      }],
    }),
  });
  // VCR.py imports every client that it finds, pycurl among them.
  const run = await p.run([PYTHON, "app.py"], { notes: true });
  assert.deepEqual([run.of("call"), p.questions.map(({ mock }) => mock)], [[], Array(5).fill("answered")]);
  assert.deepEqual(run.of("unswept").map(({ what }) => what), Array(5).fill("GET http://api.test/"));
}, withPython("requests", "responses", "respx", "requests_mock", "vcr"));

test("the port of a database that libpq connects to is reported", async (t) => {
  const p = await project(t, {
    "app.py": `import sys, psycopg, psycopg2
for driver, port in zip((psycopg, psycopg2), sys.argv[1:]):
    driver.connect(f"host=127.0.0.1 port={port} user=u sslmode=disable gssencmode=disable").close()`,
  });
  const message = (type, text) => `${type}\0\0\0${String.fromCharCode(text.length + 4)}${text}`;
  const settings = ["client_encoding\0UTF8\0", "DateStyle\0ISO\0"].map((text) => message("S", text)).join("");
  const greet = (socket, text) =>
    text[0] === "X" || socket.write(message("R", "\0\0\0\0") + settings + message("Z", "I"));
  const ports = [(await startRawUpstream(t, greet)).port, (await startRawUpstream(t, greet)).port];
  const run = await p.run([PYTHON, "app.py", ...ports.map(String)]);
  assert.deepEqual(run.of("port").map(({ port }) => port), ports);
}, withPython("psycopg", "psycopg2"));

test("other sockets are left alone, and their fixed ports are reported", async (t) => {
  const p = await project(t, {
    "app.py": `import os, socket
with socket.create_server(("127.0.0.1", 0)) as server:
    port = server.getsockname()[1]
with socket.create_server(("127.0.0.1", port)), socket.create_connection(("127.0.0.1", port)):
    print(port)`,
  });
  const run = await script(p);
  const port = Number(run.stdout);
  assert.deepEqual(run.of("port").map(({ port, listens }) => [port, listens]), [[port, true], [port, false]]);
  assert.deepEqual(p.questions, []);
});

test("a call that cannot be redirected is made as it was meant, and is listed", async (t) => {
  const p = await project(t, {
    "app.py": `import asyncio, contextlib, os, ssl, sys, urllib.request, aiohttp, httpx, pycurl, requests
proxy, secure = sys.argv[1:]
requests.get("http://api.test/requests", proxies={"http": proxy})
urllib.request.build_opener(urllib.request.ProxyHandler({"http": proxy})).open("http://api.test/urllib")
httpx.get("http://api.test/httpx", proxy=proxy)
async def main():
    async with aiohttp.ClientSession() as session:
        await session.get("http://api.test/aiohttp", proxy=proxy)
asyncio.run(main())
httpx.Client(transport=httpx.HTTPTransport(uds="../http.sock")).get("http://api.test/unix")
requests.get(secure + "/mutual", cert="../client.pem", verify="../ca.pem")`,
  });
  t.file("client.pem", p.identity.key + p.identity.cert);
  const unix = http.createServer((_, res) => res.writeHead(200, { connection: "close" }).end());
  unix.listen(`${t.dir}/http.sock`);
  t.defer(() => new Promise((done) => unix.close(done)));
  const run = await p.run([PYTHON, "app.py", p.plain.url, `https://localhost:${p.secure.port}`], { notes: true });
  assert.deepEqual(run.of("unswept").map(({ what, why }) => `${what.split("/").at(-1)}: ${why}`), [
    ...["requests", "urllib", "httpx", "aiohttp"].map((name) => `${name}: it goes through a proxy of its own`),
    "unix: it goes over a Unix socket",
    "mutual: it presents a client certificate, or pins the server's",
  ]);
  assert.deepEqual(run.of("unswept").map(({ goesOut }) => goesOut), [true, true, true, true, false, true]);
  assert.deepEqual([run.of("call"), p.questions, p.plain.seen.length], [[], [], 4]);
  assert.deepEqual(run.of("note").map(({ message }) => message.split(" ")[0]), ["pycurl"]);
}, withPython("requests", "httpx", "aiohttp", "pycurl"));

test("a redirected client still checks the host's name, and a refusal stays one", async (t) => {
  const p = await project(t, {
    "app.py": `import requests, socket
with socket.socket() as unheard:
    unheard.bind(("127.0.0.1", 0))
    for url in "https://other.test/", "https://127.0.0.1:%d/" % unheard.getsockname()[1]:
        try: requests.get(url)
        except requests.ConnectionError as error: print(error)`,
  });
  const run = await script(p);
  assert.match(run.stdout, /other\.test.*[Hh]ostname.*\n.*refused/);
  assert.deepEqual(run.of("call").map(({ localPort }) => localPort), [undefined, undefined]);
}, withPython("requests"));

test("a client with no adapter keeps our proxy variables", async (t) => {
  const p = await project(t, {
    "app.py": "import websockets.uri",
    "site-packages/websockets/uri.py": "import urllib.request; print(urllib.request.getproxies()['https'])",
  });
  assert.equal((await script(p, { env: PROXIED })).stdout, `${PROXY_URL}\n`);
});

test("our proxy variables are hidden from clients and the project, stay for other programs, and do not hide a test's", async (t) => {
  const p = await project(t, {
    "app.py": `import os, urllib.request
print(urllib.request.getproxies(), os.getenv("HTTPS_PROXY"), os.environ.get("http_proxy", "-"), dict(os.environ)["https_proxy"])
os.environ["HTTP_PROXY"] = "http://own.test"
print(urllib.request.getproxies())`,
  });
  assert.equal((await script(p, { env: PROXIED })).stdout, `{} None - ${PROXY_URL}\n{'http': 'http://own.test'}\n`);
});
