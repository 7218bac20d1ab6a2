import assert from "node:assert/strict";
import { until } from "../support/clients.ts";
import { launch, MAIN, ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { PYTHON, withPython } from "./python.ts";
import { intercept, NODES, OFFLINE, program, run } from "./support.ts";

/** Both of its streams are the same behind the proxy as without it, for a user with a NO_PROXY of their own. */
async function assertUnchanged(t, command, expected) {
  const up = await intercept(t, { pay: "api.pay.test" }, ["fail"]);
  const [both, env] = [["sh", "-c", '"$@" 2>&1', "sh", ...command], { NO_PROXY: "corp.test" }];
  const { stdout } = await launch(t, both, { env: { ...OFFLINE, ...env } }).exited;
  assert.match(stdout, expected);
  assert.equal(await run(t, both, env), stdout);
  assert.deepEqual(up.seen, []);
}

for (const node of NODES) {
  test(
    `the hook changes nothing else for ${node}`,
    (t) =>
      assertUnchanged(t, [node, program("bystander.mjs")], /^\/own \d+ connected\noffline.*\nENOENT\nECONNREFUSED/),
    { needs: ["node"] },
  );
}

test(
  "the hook changes nothing else for Python, whose own sitecustomize still runs",
  (t) => assertUnchanged(t, [PYTHON, program("bystander.py")], /False False\nTrue\n.*refused.*\noffline.*\noffline/),
  withPython("ssl"),
);

test("a Python server still gets its own address where that is intercepted", async (t) => {
  await intercept(t, { own: "localhost:4000" });
  const script = "import socket; print(socket.getaddrinfo('localhost', 4000, socket.AF_INET)[0][4])";
  assert.equal(await run(t, [PYTHON, "-c", script]), "('127.0.0.1', 4000)\n");
}, withPython("ssl"));

test("Deno needs no permission for the hook", async (t) => {
  await intercept(t, { pay: "api.pay.test" });
  const command = ["deno", "run", "--no-prompt", t.file("main.js", "console.log('ran')")];
  assert.equal(await run(t, command, { NODE_OPTIONS: undefined }), "ran\n");
});

test("the hook leaves Bun's commands as they are", async (t) => {
  t.file("package.json", JSON.stringify({ scripts: { test: "echo the script" } }));
  t.file("one.test.js", 'test("one", () => console.log("the test runner"))');
  await intercept(t, { pay: "api.pay.test" });
  assert.match(await run(t, ["sh", "-c", "bun test && bun run test"]), /the test runner\nthe script\n$/);
}, { needs: ["bun"] });

test("a proxy that is started among these variables connects to its upstream, and not to their proxy", async (t) => {
  const up = await t.upstream();
  await intercept(t, { own: `127.0.0.1:${up.port}` }, ["fail"]);
  t.file("inner.yaml", JSON.stringify({ target: up.url }));
  const curl = ["sh", "-c", 'curl -s --noproxy "*" "$CHAOS_URL/x"'];
  const printed = await run(t, ["bun", `${ROOT}src/main.ts`, "run", "--config", "inner.yaml", "--", ...curl]);
  assert.match(printed, /"url":"\/x"/);
}, { needs: ["bun", "curl"] });

test("the variables that serving prints work in a shell, and so does a run from that shell", async (t) => {
  const up = await intercept(t, { stripe: "api.stripe.com" });
  const p = await t.serve(["--ca-dir", `${t.dir}/the user's CA`], { env: OFFLINE });
  await until(() => p.run.stdout.includes("JAVA_TOOL_OPTIONS"));
  const exports = p.run.stdout.match(/^ +export .*/gm).join("\n");
  const call = [PYTHON, "-c", "import stripe; stripe.Balance.retrieve(api_key='sk_test_dummy')"];
  for (const command of [call, [...MAIN, "run", "--", ...call]]) {
    const shell = ["sh", "-c", `${exports}\n"$@"`, "sh", ...command];
    const { code, output } = await launch(t, shell, { env: { ...OFFLINE, XDG_CONFIG_HOME: t.dir } }).exited;
    assert.equal(code, 0, output);
  }
  assert.deepEqual([up.seen.length, (await p.entries()).length], [2, 1]);
}, withPython("stripe"));
