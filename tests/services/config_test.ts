import assert from "node:assert/strict";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { Policy } from "../../src/rules/config/policy.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { parseSite } from "../../src/net/http/site.ts";
import { createApp } from "../../src/mod.ts";
import { Services } from "../../src/rules/rule_set/services.ts";
import { test } from "../support/world.ts";

test("a host is read as people type it", () => {
  for (const host of ["api.pay.test", " API.Pay.test ", "https://api.pay.test/", "api.pay.test."]) {
    const { config } = readConfig(
      JSON.stringify({ Services: { pay: { Host: host } }, global: [{ when: { host }, fail: {} }] }),
    );
    assert.deepEqual([config.services.pay.host, config.global[0].when.host], ["api.pay.test", ["api.pay.test"]]);
  }
});

test("a service that could not work is refused, with its place", () => {
  const cases = [
    ["services: {}", /^target.*or services/],
    ["services: { a: {} }", /services.a.*a target, a host or both/],
    ["services: { a b: demo }", /a service's name/],
    ["services: { a: { host: a.test/v1 } }", /services.a.host.*no path/],
    ["services: { a: { host: 'a.test:70000' } }", /services.a.host/],
    ["services: { a: { host: a.test, port: 443 } }", /services.a.port.*after the host/],
    ["services: { a: { host: a.test, env: A } }", /services.a.env.*keeps its URL/],
    ["services: { a: { target: demo, hots: a.test } }", /Did you mean "host"/],
    ["services: { a: { host: a.test }, b: { host: A.test } }", /services.b.host.*"a" already has the host/],
    ["services: { a: { host: a.test }, b: { host: 'a.test:*' } }", /already has the host/],
    ["services:\n  a:\n    host: *.s3.test", /put the value in quotes/],
    ["services: { a: { target: demo, env: https_proxy } }", /services.a.env.*does not need/],
    ["services: { target: demo }", /means the top-level target/],
    ["services: { a-b: demo, a_b: demo }", /already has the env CHAOS_URL_A_B/],
    ["services: { a: { target: demo, port: 9 }, b: { target: demo, port: 9 } }", /already has the port 9/],
    [
      "services: { pay: demo }\nglobal: [{ when: { service: pya }, fail: { status: 500 } }]",
      /when.service.*Did you mean "pay"/,
    ],
    ["target: demo\nglobal: [{ when: { service: pay }, fail: { status: 500 } }]", /no service "pay"/],
  ];
  for (const [text, message] of cases) {
    assert.throws(() => readConfig(text), ({ issues: [issue] }) => {
      assert.match(`${issue.path} ${issue.message}`, message);
      return issue.line > 0;
    });
  }
});

test("a service whose target is another's port is refused at start-up", () => {
  const objections = new Policy().atStart("127.0.0.1", () => 5000);
  const text = "services: { a: { target: demo, port: 7001 }, b: localhost:7001 }";
  assert.throws(() => readConfig(text, { objections }), /services.b.target.*is this proxy itself/);
  assert.throws(() => readConfig("services: { a: { target: demo, port: 5000 } }", { objections }), /proxy's own port/);
});

test("the most specific host wins, whatever the order", () => {
  const hosts = ["*", "*.test", "*.s3.test", "a.s3.test", "a.s3.test:8443", "[::1]:81"];
  const services = new Services(Object.fromEntries(hosts.map((host) => [host, { host }])));
  const asked = ["x.example", "s3.test", "b.c.s3.test", "A.s3.test.:443", "a.s3.test:8443", "[0:0::1]:81"];
  assert.deepEqual(asked.map((authority) => services.at(parseSite("https", authority)).name), hosts);
});

test("--intercept adds a service to the file's, once, and the text says so", () => {
  const { intercept } =
    parseCommandLine(["--intercept", "https://A.test/", "--intercept", "*.b.test,c.test:81"], {}).flags;
  for (
    const text of [
      "services:\n  a: { host: a.test } # mine\n",
      "x-s: &s { a: { host: a.test } } # mine\nServices: *s\n",
    ]
  ) {
    const draft = readConfig(text, { overrides: { intercept } });
    assert.deepEqual(Object.keys(draft.config.services), ["a", "*.b.test", "c.test:81"]);
    assert.deepEqual(readConfig(draft.text).config, draft.config);
    assert.match(draft.text, /# mine/);
  }
  const covered = "services: { s3: { host: '*.s3.test', target: demo }, users: demo }";
  const { services } = readConfig(covered, { overrides: { intercept: ["a.s3.test:81", "users"] } }).config;
  assert.deepEqual([Object.keys(services), services.users], [["s3", "users", "users-host"], { target: "demo" }]);
  assert.equal(readConfig(readConfig("", { overrides: { intercept } }).text).config.target, undefined);
  assert.throws(() => parseCommandLine([], { CHAOS_INTERCEPT: "a.test/v1" }), /CHAOS_INTERCEPT: expected a host/);
});

test("the edge listener refuses services, and says why", async (t) => {
  assert.throws(() => createApp({ services: { a: { target: "demo" } } }), /one port.*forbid forward proxies/);
  const { code, output } = await t.cli(["--listener", "edge", "--intercept", "a.test"]);
  assert.deepEqual([code, /edge listener takes no services/.test(output)], [1, true], output);
});
