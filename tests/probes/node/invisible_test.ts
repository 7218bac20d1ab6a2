import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { alone, lineOf, NODES, probed, withPackages } from "./support.ts";

const PROXY = "http://127.0.0.1:3";

for (const node of NODES) {
  test(`on ${node}, a client cannot tell that its connection is redirected`, async (t) => {
    const { output, calls, ofType } = await probed(t, [node, "invisible.mjs"]);
    assert.equal(output, (await alone(t, [node, "invisible.mjs"])).output);
    assert.match(output, /^refused .*connect ECONNREFUSED 127\.0\.0\.1:2"/m);
    assert.deepEqual(
      calls.filter(({ wasRedirected }) => wasRedirected).map(({ path }) => path),
      ["/plain", "/fetch", "/first", "/again", "/lookup", "/families", "/no-agent", "/fake-timers"],
    );
    assert.deepEqual(calls.filter(({ localPort }) => !localPort).map(({ path }) => path), [
      "/refused",
      "/fetch-refused",
    ]);
    assert.deepEqual(ofType("unswept").map(({ what, why }) => `${what.split("/").at(-1)}: ${why}`), [
      "unix: it goes over a Unix socket",
      "proxied: its client has a proxy of its own",
    ]);
    assert.deepEqual(ofType("unswept").map(({ goesOut }) => goesOut), [false, true]);
    const port = Number(new URL(calls[0].url).port);
    assert.deepEqual(ofType("port").map(({ port, listens }) => [port, listens]), [[port, false]]);
  }, withPackages());

  test(
    `on ${node}, the proxy variables reach children and no library, and the project only if a host is named`,
    async (t) => {
      const env = {
        HTTPS_PROXY: PROXY,
        http_proxy: PROXY,
        https_proxy: PROXY,
        no_proxy: "",
        NO_PROXY: "",
        NODE_USE_ENV_PROXY: "1",
      };
      const { stdout, ofType } = await probed(t, [node, "variables.mjs"], { env, proxyUrl: PROXY });
      const named = { ...env, CHAOS_INTERCEPTED: `${new URL(PROXY).host} api.test:0` };
      const withHost = await probed(t, [node, "variables.mjs"], { env: named, proxyUrl: PROXY });
      assert.equal(withHost.stdout, stdout.replace("project undefined", `project ${PROXY}`));
      const seeing = ["exec", "execSync", "copy"].map((who) => `${who} ${PROXY}`);
      assert.deepEqual(stdout.split("\n"), [
        "axios 503",
        "fetch 503",
        "project undefined",
        ...seeing,
        "own mine",
        "none ",
        `thread ${PROXY}`,
        "",
      ]);
      const [main, thread] = ofType("process");
      assert.ok(thread.parent === main.pid && thread.pid !== main.pid);
    },
    withPackages(),
  );
}

for (const mock of ["nock", "nock13", "msw", "undici"]) {
  test(`${mock} answers what it mocks, and what it lets through is a call`, async (t) => {
    const { stdout, calls } = await probed(t, ["node", "mocks.mjs", mock]);
    assert.equal(stdout, "201\n503\n");
    assert.deepEqual(calls.map(({ path, wasRedirected }) => [path, wasRedirected]), [["/real", true]]);
    assert.equal(calls[0].sites.at(-1), lineOf("mocks.mjs", "real"));
  }, withPackages());
}

test("a script that sets NODE_OPTIONS is still followed", async (t) => {
  const show = 'node -p "[process.title, process.env.CHAOS_PROBE_PARENT == process.pid, process.argv[1]].join()"';
  const spawning =
    `child_process.execSync(process.argv[1], { env: { ...process.env, NODE_OPTIONS: "--title=c" }, stdio: "inherit" })`;
  const test =
    `NODE_OPTIONS=--title=a ${show} && export NODE_OPTIONS='--title=b' && ${show} " NODE_OPTIONS=" && node -e '${spawning}' '${show}'`;
  t.file("package.json", JSON.stringify({ scripts: { test } }));
  const { stdout } = await probed(t, ["npm", "--silent", "--no-update-notifier", "--prefix", t.dir, "test"]);
  assert.equal(stdout, "a,true,\nb,true, NODE_OPTIONS=\nc,true,\n");
}, { needs: ["npm"] });

test("a port that a server asks for is reported", async (t) => {
  const up = await t.upstream();
  const script =
    `for (const port of [0, ${up.port}]) net.createServer().on("error", () => {}).listen({ port, host: "127.0.0.1" }).unref()`;
  const { ofType } = await probed(t, ["node", "-e", script]);
  assert.deepEqual(ofType("port").map(({ port, listens }) => [port, listens]), [[up.port, true]]);
}, { needs: ["node"] });

const DENO = ["--no-config", "--no-lock", "--node-modules-dir=manual", "--no-prompt"];

for (
  const command of [
    ["deno", "run", "-A", ...DENO, "runtime.mjs"],
    ["deno", "test", "-A", ...DENO, "under_deno.mjs"],
    ["bun", "runtime.mjs"],
  ]
) {
  test(
    `under ${command.slice(0, 2).join(" ")}, fetch and node:http have their lines, and are redirected`,
    async (t) => {
      const { calls, relayed } = await probed(t, command, { env: { API_URL: (await t.upstream()).url } });
      assert.deepEqual(calls.map(({ sites, timeoutMs }) => [sites[0], timeoutMs]), [
        [lineOf("runtime.mjs", "fetch"), 6000],
        [lineOf("runtime.mjs", "http"), undefined],
      ]);
      assert.equal(relayed.size, 2);
    },
    { needs: [command[0]] },
  );
}

test("the probe asks Deno for no permission", async (t) => {
  const env = { API_URL: (await t.upstream()).url };
  const { calls, output } = await probed(t, ["deno", "run", "-NE", ...DENO, "runtime.mjs"], { env });
  assert.deepEqual([calls, output], [[], ""]);
});
