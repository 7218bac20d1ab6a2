import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { readSetup } from "../../src/cli/setup.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { test } from "../support/world.ts";
import { probedCli, probedRun } from "./fake_probe.ts";

const [A, B] = ["tests/test_pay.py::test_a", "tests/test_pay.py::test_b"];

test("when.test and when.site hold for a test's body and the app's lines, and are tested before the count", async (t) => {
  const rule = (when) => [{ when, fail: { status: 503 } }];
  const routes = {
    "/test": rule({ test: "*::test_b", first: 1 }),
    "/line": rule({ site: "app.py:4" }),
    "/file": rule({ site: ["other.py", "app.py"] }),
    "/any": rule({ site: "*" }),
    "/target": rule({ service: "target" }),
  };
  const [up, probe] = await Promise.all([t.upstream(), probedRun(t, { discover: true, routes })]);
  const fails = async (path, ...sites) => (await probe.call(up.url + path, sites)).status === 503;
  probe.emit("runner", { name: "pytest" });
  assert.deepEqual([await fails("/test"), await fails("/any", "app.py:4")], [false, false]);
  probe.begin(A);
  assert.equal(await fails("/test"), false);
  probe.end(A);
  probe.begin(B);
  assert.deepEqual([await fails("/test"), await fails("/test"), await fails("/target")], [true, false, false]);
  assert.deepEqual([await fails("/line", "http.py:1", "app.py:4"), await fails("/line", "app.py:42")], [true, false]);
  assert.deepEqual([await fails("/file", "app.py:9"), await fails("/file", "my/app.py:9")], [true, false]);
  assert.deepEqual([await fails("/any", "app.py:9"), await fails("/any", "tests/test_pay.py:9")], [true, false]);
});

test("a site that no call could have is refused, and a proxy with no command says what does nothing", async (t) => {
  for (const site of ["/abs/app.py:4", "./app.py", "app.py:4:2", "app.py:0", "app.py:", ""]) {
    const config = JSON.stringify({ target: "demo", global: [{ when: { site }, fail: {} }] });
    assert.throws(() => readConfig(config), /expected a path from the project's folder/, site);
  }
  t.file("chaos.yaml", "discover: true\nglobal: [{ name: r, when: { test: a, site: b.py }, fail: {} }]");
  const { run, send } = await t.serve();
  assert.equal((await send("/a")).headers["x-chaos-error"], "no-service");
  assert.match(run.output, /discover does nothing here[^]*r: when.test never holds here[^]*r: when.site never holds/);
});

test("neither a posted config nor a lane can switch discover on", async (t) => {
  const proxy = await t.proxy();
  assert.match((await proxy.reload({ discover: true })).text, /only the config file can switch discover on/);
  assert.match((await proxy.lane("a", { discover: true })).text, /lanes share what the default rules discover/);
  assert.equal((await proxy.reload({ discover: false })).status, 200);
});

test("a sweep discovers only where its config names no upstream", (t) => {
  const discovers = (text, ...args) => {
    const { flags } = parseCommandLine(["--config", t.file("c.yaml", text), ...args], {});
    const { draft } = readSetup(flags, { warn() {} }, undefined, { discovers: true });
    assert.deepEqual(readConfig(draft.text).config, draft.config);
    return draft.config.discover;
  };
  assert.deepEqual([discovers(""), discovers("verdict: {}"), discovers("target: demo\ndiscover: true")], [
    true,
    true,
    true,
  ]);
  assert.deepEqual(
    [
      discovers("target: demo"),
      discovers("services: { a: { target: demo } }"),
      discovers("", "--target", "demo"),
      discovers("", "--intercept", "a.example"),
    ],
    [undefined, undefined, undefined, undefined],
  );
});

test("run's findings name the line and the test, and one test's call is no retry of another's", async (t) => {
  const up = await t.upstream();
  const config = { discover: true, global: [{ when: { site: "app.py:42" }, dropConnection: { phase: "response" } }] };
  const probe = await probedCli(t, config, ["--junit", "junit.xml"]);
  const post = (path, site) => probe.call(up.url + path, [site], { method: "POST", body: "1" });
  probe.begin(A);
  await post("/once", "app.py:42");
  probe.emit("phase", { test: A, phase: "teardown" });
  await post("/once", "app.py:1");
  probe.end(A);
  probe.begin(B);
  await post("/once", "app.py:1");
  await post("/twice", "app.py:42");
  await post("/twice", "app.py:42");
  probe.tell("GET", "https://api.example/bot123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw/send", ["app.py:7"]);
  const { code, output } = await probe.finish();
  const findings = output.split("\n").filter((line) => line.includes("FINDING"));
  assert.deepEqual([code, findings.length], [3, 1], output);
  assert.match(findings[0], /duplicate-write: .*POST \/twice .*, at app.py:42, in tests\/test_pay.py::test_b$/);
  assert.match(
    readFileSync(join(t.dir, "junit.xml"), "utf8"),
    /message="[^"]*, at app.py:42, in tests\/test_pay.py::test_b"/,
  );
  assert.match(output, /GET https:\/\/api.example, at app.py:7: .*--intercept api.example/);
  assert.doesNotMatch(output, /AAHdqTcv/);
});

test("run --test has the probes select tests, and fails if one did not run", async (t) => {
  const other = "web/a.test.js > cart > adds";
  const probe = await probedCli(t, { discover: true }, ["--test", A, "--test", other]);
  assert.deepEqual(probe.plan.tests, [
    { id: A, file: join(t.dir, "tests/test_pay.py") },
    { id: other, file: join(t.dir, "web/a.test.js") },
  ]);
  probe.emit("runner", { name: "pytest" });
  probe.begin(A);
  probe.end(A);
  const { code, output } = await probe.finish();
  assert.equal(code, 1);
  assert.match(output, /No test web\/a.test.js > cart > adds ran[^]*Verdict: FAILED/);
  assert.doesNotMatch(output, /No test tests/);
});
