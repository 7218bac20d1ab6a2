import assert from "node:assert/strict";
import { parseTarget } from "../../src/net/http/target.ts";
import { ownProxies } from "../../src/run/interception/own_proxies.ts";
import { interceptionVariables } from "../../src/run/interception/variables.ts";
import { startHttpProxy } from "../support/http_proxy.ts";
import { certificate } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const NONE = Object.fromEntries(
  ["HTTP", "HTTPS", "ALL", "NO"].flatMap((name) => [`${name}_PROXY`, `${name.toLowerCase()}_proxy`])
    .map((name) => [name, undefined]),
);

const variablesFor = (hosts, env) =>
  interceptionVariables({ proxyUrl: "http://127.0.0.1:5000", hosts, files: { keyStore: "store" } }, env);

test("under run, the user's own proxy carries every host but those that it did not", async (t) => {
  const tls = await certificate(t, "site", "DNS:other.test,DNS:pay.test");
  const [plain, secure, standIn] = [await t.upstream(), await t.upstream(undefined, tls), await t.upstream()];
  const corporate = await startHttpProxy(t);
  const services = {
    pay: { host: "pay.test", upstream: { ca: "site.pem" } },
    mail: { host: "mail.test", target: standIn.url },
    users: `http://users.test:${plain.port}`,
  };
  t.file("chaos.yaml", JSON.stringify({ services }));
  const urls = [
    `http://other.test:${plain.port}/x`,
    `https://other.test:${secure.port}/x`,
    `https://pay.test:${secure.port}/x`,
    "https://mail.test/x",
    `${plain.url}/direct`,
  ];
  const script = `for (const url of [...${JSON.stringify(urls)}, Deno.env.get("CHAOS_URL_USERS") + "/x"]) {
    console.log("got", (await fetch(url)).status);
  }`;
  const own = corporate.url.replace("//", "//me:secret@");
  const env = { ...NONE, HTTP_PROXY: own, https_proxy: own, DENO_CERT: `${t.dir}/site.pem` };
  const { output } = await t.cli(["run", "--", Deno.execPath(), "eval", script], { env });
  assert.deepEqual(output.match(/^got .*/gm), Array(6).fill("got 200"), output);
  assert.deepEqual([...new Set(corporate.lines())], [
    `GET ${urls[0]}`,
    `CONNECT other.test:${secure.port}`,
    `CONNECT pay.test:${secure.port}`,
    `GET http://users.test:${plain.port}/x`,
  ]);
  assert.ok(corporate.seen.every(({ headers }) => headers["proxy-authorization"] === `Basic ${btoa("me:secret")}`));
  assert.deepEqual([standIn.seen.length, output.includes("secret")], [1, false]);
}, { needs: ["openssl"] });

Deno.test("each site gets the proxy that the variables have for it", () => {
  const warnings = [];
  const around = { isSelf: ({ port }) => port === 5000, warn: (message) => warnings.push(message) };
  const corp = { HTTPS_PROXY: "corp:1" };
  for (
    const [env, url, expected] of [
      [corp, "https://a.test", "corp:1"],
      [corp, "http://a.test", undefined],
      [corp, "https://localhost", undefined],
      [{ ...corp, https_proxy: "http://lower:1" }, "https://a.test", "lower:1"],
      [{ ...corp, ALL_PROXY: "http://all:1" }, "http://a.test", "all:1"],
      [{ http_proxy: "corp:1" }, "demo", undefined],
      [{ ...corp, NO_PROXY: "*" }, "https://a.test", undefined],
      [{ ...corp, NO_PROXY: "x, .A.test" }, "https://b.a.test", undefined],
      [{ ...corp, NO_PROXY: "a.test" }, "https://ba.test", "corp:1"],
      [{ ...corp, NO_PROXY: "a.test:8443" }, "https://a.test", "corp:1"],
      [{ ...corp, NO_PROXY: "192.0.2.0/24" }, "https://192.0.2.7", undefined],
      [{ ...corp, NO_PROXY: "192.0.2.0/30,192.0.2.0/99,/" }, "https://192.0.2.7", "corp:1"],
      [{ ...corp, NO_PROXY: "2001:db8::/32" }, "https://[2001:db8::1]", undefined],
      [{ npm_config_https_proxy: "http://npm:1" }, "https://a.test", "npm:1"],
      [{ JAVA_OPTS: "-Dhttps.proxyHost=java -Dhttps.proxyPort=1" }, "https://a.test", "java:1"],
      [{ HTTPS_PROXY: "http://127.0.0.1:5000" }, "https://a.test", undefined],
      [{ ALL_PROXY: "socks5://me:secret@socks:1" }, "https://a.test", undefined],
    ]
  ) assert.equal(ownProxies(env, around)(parseTarget(url))?.address.host, expected, JSON.stringify([env, url]));
  assert.deepEqual(warnings.map((text) => text.split(",")[0]), ["ALL_PROXY names no http:// proxy"]);
});

Deno.test("NO_PROXY loses each entry that some client takes to cover an intercepted host, and no other", () => {
  for (
    const [host, dropped, kept] of [
      ["192.0.2.7", ["192.0.2.0/24", "0.0.0.0/0", "192.0.*", "http://192.0.2.7"], ["192.0.2.0/30", "2001:db8::/32"]],
      ["192.0.*", ["192.0.2.0/24"], ["corp.test"]],
      ["[2001:db8::1]", ["2001:db8::/32", "[2001:db8::1]:443", "2001:db8:0::1"], ["2001:db9::/32"]],
      ["localhost:4000", ["127.0.0.0/8", "0.0.0.0", "[::1]"], ["192.0.2.0/24"]],
      ["api.pay.test", ["*", ".pay.test.", "y.test", "api.*", "*.test"], ["xapi.pay.test", "192.0.2.0/24"]],
      ["s3.*.aws.test", [".eu.aws.test", "aws.test"], ["corp.test"]],
    ]
  ) {
    const entries = variablesFor([host], { NO_PROXY: [...dropped, ...kept].join() }).NO_PROXY.split(",");
    assert.deepEqual([...dropped, ...kept].filter((entry) => entries.includes(entry)), kept, host);
  }
});

Deno.test("a variable that some client prefers to ours is replaced too, and only if it is set", () => {
  const env = { ALL_PROXY: "http://corp:1", NPM_CONFIG_PROXY: "http://corp:1", npm_config_noproxy: "pay.test,a.test" };
  const { ALL_PROXY, NPM_CONFIG_PROXY, npm_config_noproxy, npm_config_https_proxy } = variablesFor(["pay.test"], env);
  assert.deepEqual([ALL_PROXY, NPM_CONFIG_PROXY].map((url) => new URL(url).port), ["5000", "5000"]);
  assert.deepEqual([npm_config_noproxy.split(",")[0], npm_config_https_proxy], ["a.test", undefined]);
});
