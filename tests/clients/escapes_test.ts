// No call reaches a real host that has a stand-in: under `run`, or with the variables that a serving proxy prints.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { until } from "../support/clients.ts";
import { startHttpProxy } from "../support/http_proxy.ts";
import { launch } from "../support/processes.ts";
import { certificate } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { PYTHON, withPython } from "./python.ts";
import { cli, intercept, NODES, OFFLINE, program, run } from "./support.ts";

/** Runs a command in a shell that has the variables, and gives what it printed. */
async function served(t, command, given) {
  const env = { ...OFFLINE, ...given };
  const p = await t.serve([], { env });
  await until(() => p.run.stdout.includes("JAVA_TOOL_OPTIONS"));
  const exports = p.run.stdout.match(/^ +export .*/gm).join("\n");
  const { code, stdout, output } = await launch(t, ["sh", "-c", `${exports}\n"$@"`, "sh", ...command], { env }).exited;
  assert.equal(code, 0, output);
  return stdout;
}

const ownCertificate = (t) => certificate(t, "own", "IP:127.0.0.1");

const pathsAt = ({ seen }) => seen.map(({ headers, url }) => `${headers.host}${url}`);

/** The command calls each of its arguments, and prints `HOST:PORT/PATH` for each call. */
function keepsToStandIn(name, command, { env, ...options }) {
  for (const start of [run, served]) {
    test(`${name} reaches only the stand-in, ${start === run ? "under run" : "with a serving proxy"}`, async (t) => {
      const real = await t.upstream();
      const local = [`127.0.0.1:${real.port}`, `localhost:${real.port}`];
      const up = await intercept(t, { address: local[0], name: local[1], pay: "*.pay.test" });
      if (command[0] === "go") {
        t.file("go.mod", "module ways\n");
        copyFileSync(program("escapes/ways.go"), `${t.dir}/ways.go`);
      }
      const printed = await start(t, [...command, ...local, "api.pay.test:80", "api.pay.test:8080"], env);
      const withoutUsualPort = (lines) => lines.map((line) => line.replace(":80/", "/"));
      assert.deepEqual(pathsAt(real), []);
      assert.deepEqual(withoutUsualPort(pathsAt(up)), withoutUsualPort(printed.trim().split("\n")));
    }, options);
  }
}

for (const node of NODES) keepsToStandIn(node, [node, program("escapes/ways.mjs")], { needs: ["node"] });
keepsToStandIn("Bun", ["bun", program("escapes/ways.mjs")], { needs: ["bun"] });
keepsToStandIn("Deno", ["deno", "run", "-A", "--no-config", program("escapes/ways.mjs")], {});
keepsToStandIn(
  "Python",
  [PYTHON, program("escapes/ways.py")],
  withPython("aiodns", "aiohttp", "httplib2", "httpx", "urllib3", "uvloop"),
);
keepsToStandIn("gevent", [PYTHON, program("escapes/ways.py"), "gevent"], withPython("gevent", "httplib2", "urllib3"));
keepsToStandIn("Go", ["go", "run", "."], { needs: ["go"] });
keepsToStandIn("Java", ["java", program("escapes/Ways.java")], { needs: ["java"], env: { NO_PROXY: "corp.test" } });

test("Java keeps the user's own roots, whatever their store's password, and not their proxy", async (t) => {
  const [own, corporate] = [await ownCertificate(t), await t.upstream()];
  const other = await t.upstream(undefined, own);
  const store = ["-keystore", `${t.dir}/my store.p12`, "-storepass", "secret"];
  assert.equal(spawnSync("keytool", ["-importcert", "-noprompt", ...store], { input: own.cert }).status, 0);
  const up = await intercept(t, { pay: "api.pay.test" });
  const env = {
    JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore="${store[1]}" -Djavax.net.ssl.trustStorePassword=secret`,
    JDK_JAVA_OPTIONS: `-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=${corporate.port} -Dhttp.nonProxyHosts=*.pay.test`,
  };
  await run(t, ["java", program("escapes/Ways.java"), "https://api.pay.test", other.url], env);
  assert.deepEqual([up.seen.length, other.seen.length, corporate.seen.length], [2, 2, 0]);
}, { needs: ["java", "keytool"] });

test("npm's own proxy variables do not take it past the stand-in, and its cafile does not keep it out", async (t) => {
  const [up, corporate] = [await intercept(t, { registry: "registry.test" }), await t.upstream()];
  const env = { npm_config_https_proxy: corporate.url, npm_config_proxy: corporate.url, npm_config_cache: t.dir };
  const flags = ["--registry=https://registry.test", "--fetch-retries=0", "--no-update-notifier", "--cafile=own.pem"];
  await ownCertificate(t);
  await run(t, ["npm", "ping", ...flags], env);
  assert.deepEqual([up.seen.length, corporate.seen.length], [1, 0]);
}, { needs: ["npm"] });

test("a Python client with a certificate reaches the stand-in on any port of a named host", async (t) => {
  const [up, { key, cert }] = [await intercept(t, { pay: "api.pay.test" }), await ownCertificate(t)];
  const call = `requests.get("https://api.pay.test:8443/x", cert="${t.file("client.pem", `${key}\n${cert}`)}")`;
  await run(t, [PYTHON, "-c", `import requests; ${call}`]);
  assert.deepEqual(pathsAt(up), ["api.pay.test:8443/x"]);
}, withPython("requests"));

// Neither client could reach that address: Python's is kept offline, and Node's is bound to loopback.
test("a Python client with a DNS cache reaches the stand-in", async (t) => {
  const up = await intercept(t, { pay: "api.pay.test" });
  const script = `
import http.client, socket
conn = http.client.HTTPConnection("api.pay.test")
conn._create_connection = lambda *_: (sock := socket.socket(), sock.connect(("192.0.2.1", 80)))[0]
conn.request("GET", "/x")
conn.getresponse()`;
  await run(t, [PYTHON, "-c", script]);
  assert.deepEqual(pathsAt(up), ["api.pay.test/x"]);
}, withPython("ssl"));

test("a Node client with a DNS cache reaches the stand-in", async (t) => {
  const up = await intercept(t, { pay: "api.pay.test" });
  const options = { host: "192.0.2.1", localAddress: "127.0.0.1", headers: { host: "api.pay.test" }, agent: false };
  const command = ["node", "-e", `require("https").get(${JSON.stringify(options)}, (reply) => reply.resume())`];
  await run(t, command);
  await served(t, command);
  assert.deepEqual(pathsAt(up), ["api.pay.test/", "api.pay.test/"]);
}, { needs: ["node"] });

test("run lists npm's call where its .npmrc leads it past the stand-in", async (t) => {
  const corporate = await t.upstream();
  await intercept(t, { registry: "registry.test" });
  t.file("npmrc", `proxy=${corporate.url}\nregistry=http://registry.test\ncache=${t.dir}\nupdate-notifier=false\n`);
  const { stdout } = await cli(t, [
    "run",
    "--",
    "npm",
    "ping",
    "--userconfig=npmrc",
    "--registry=http://registry.test",
  ]);
  assert.match(stdout, /did not come through the proxy.*\n +GET http:\/\/registry.test/);
}, { needs: ["npm"] });

test("a Python socket still finds a named local port closed, under run", async (t) => {
  const gone = await t.upstream();
  await gone.stop();
  const script = `import socket; print(socket.socket().connect_ex(("127.0.0.1", ${gone.port})) != 0)`;
  const { stdout } = await cli(t, ["run", "--intercept", `127.0.0.1:${gone.port}`, "--", PYTHON, "-c", script]);
  assert.match(stdout, /^True$/m);
}, withPython("ssl"));

/** Writes a module whose program gets a URL with this transport. */
function goClient(t, url, { transport, imports }) {
  t.file("go.mod", "module client\n");
  const get = `(&http.Client{Transport: &http.Transport{${transport}}}).Get("${url}")`;
  t.file("main.go", `package main\nimport ("fmt"; "net/http"; ${imports})\nfunc main() { fmt.Println(${get}) }\n`);
  return ["go", "run", "."];
}

test("Go reaches the stand-in of a local server that asks for a client certificate", async (t) => {
  const real = await t.upstream(undefined, {
    ...await ownCertificate(t),
    requestCert: true,
    rejectUnauthorized: false,
  });
  const up = await intercept(t, { own: `127.0.0.1:${real.port}` });
  const client = { transport: "TLSClientConfig: &tls.Config{InsecureSkipVerify: true}", imports: '"crypto/tls"' };
  await run(t, goClient(t, `${real.url}/x`, client));
  assert.deepEqual([up.seen.length, real.seen.length], [1, 0]);
}, { needs: ["go"] });

test("Go with a Transport and roots of its own trusts a serving proxy", async (t) => {
  const up = await intercept(t, { pay: "api.pay.test" });
  const transport = "TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}";
  await served(t, goClient(t, "https://api.pay.test/x", { transport, imports: '"crypto/tls"; "crypto/x509"' }));
  assert.deepEqual(pathsAt(up), ["api.pay.test/x"]);
}, { needs: ["go"] });

test("run says that a Go call went through the program's own proxy", async (t) => {
  const own = await t.upstream();
  await intercept(t, { pay: "api.pay.test" });
  const transport = `Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: "127.0.0.1:${own.port}"})`;
  const command = goClient(t, "http://api.pay.test/x", { transport, imports: '"net/url"' });
  const { stdout } = await cli(t, ["run", "--", ...command]);
  assert.match(stdout, /GET http:\/\/api.pay.test, at main.go:3: it goes through a proxy of its own/);
}, { needs: ["go"] });

const READERS = {
  Python: [
    (_, urls) => [PYTHON, "-c", `import requests; [requests.get(url) for url in ${urls}]`],
    withPython("requests"),
  ],
  Node: [(_, urls) => {
    const axios = JSON.stringify(import.meta.resolve("axios"));
    return [
      "node",
      "-e",
      `import(${axios}).then(async ({ default: get }) => { for (const url of ${urls}) await get(url) })`,
    ];
  }, { needs: ["node"] }],
  Go: [(t, urls) => {
    t.file("go.mod", "module client\n");
    const loop = `for _, url := range []string{${urls.slice(1, -1)}} { http.Get(url) }`;
    t.file("main.go", `package main\nimport "net/http"\nfunc main() { ${loop} }\n`);
    return ["go", "run", "."];
  }, { needs: ["go"] }],
};

for (const [name, [commandFor, options]] of Object.entries(READERS)) {
  test(`with a probe, ${name} still reaches other hosts through the user's own proxy`, async (t) => {
    const [corporate, other] = [await startHttpProxy(t), await t.upstream()];
    const up = await intercept(t, { pay: "api.pay.test" });
    const urls = [`http://other.test:${other.port}/x`, "http://api.pay.test/x"];
    const { output } = await cli(t, ["run", "--", ...commandFor(t, JSON.stringify(urls))], {
      http_proxy: corporate.url,
    });
    assert.deepEqual([corporate.lines(), other.seen.length, up.seen.length], [[`GET ${urls[0]}`], 1, 1], output);
    assert.doesNotMatch(output, /proxy of its own/);
  }, options);
}
