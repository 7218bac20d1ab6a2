import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "../support/world.ts";
import { probedCli, probedRun, waitingIn } from "./fake_probe.ts";

test("a shortcut runs in a later run with that run's ports and paths, under whatever names", async (t) => {
  const config = {
    target: "demo",
    services: { pay: { target: "demo" }, far: { host: "far.example", target: "demo" } },
  };
  const first = await probedRun(t, config);
  const port = new URL(first.env.CHAOS_URL).port;
  const own = { API: `${first.env.CHAOS_URL_PAY}/v1`, API_PORT: port, HASH: `a${port}f`, CHAOS_PROBE_PARENT: "7" };
  const cwd = join(t.dir, "web");
  mkdirSync(cwd);
  const { HOME: _, ...env } = first.env;
  first.emit("runner", {
    name: "jest",
    shortcut: { argv: ["x", `--url=${first.env.CHAOS_URL}`], cwd, env: { ...env, ...own } },
  });
  first.emit("process", { pid: 2, parent: 1 });
  first.begin("a.test.js::a", { pid: 2 });
  const [{ shortcut }] = (await first.finish()).probes.tests;
  assert.ok(!shortcut.argv[1].includes(port) && !("CHAOS_EDGE_RUN" in shortcut.env));

  const later = await probedRun(
    t,
    config,
    (folder) => ({ shortcut: { ...shortcut, argv: waitingIn(folder) }, liftLimits: true }),
  );
  const { CHAOS_URL, CHAOS_URL_PAY, API, API_PORT, HASH, HTTPS_PROXY, SSL_CERT_FILE, CHAOS_PROBE_PARENT, HOME } =
    later.env;
  assert.deepEqual([CHAOS_URL, HTTPS_PROXY, later.plan.liftLimits], [later.plan.proxyUrl, later.plan.proxyUrl, true]);
  assert.deepEqual([API, API_PORT, HASH], [`${CHAOS_URL_PAY}/v1`, new URL(CHAOS_URL).port, own.HASH]);
  assert.deepEqual([CHAOS_PROBE_PARENT, HOME, later.read("cwd")], [undefined, undefined, `${cwd}\n`]);
  assert.ok(existsSync(SSL_CERT_FILE));
  assert.equal((await later.call(`${CHAOS_URL_PAY}/orders`)).status, 200);
});

test("a shortcut that comes late serves the test that is open", async (t) => {
  const probe = await probedRun(t);
  const shortcut = { argv: ["shop.test"], cwd: t.dir, env: {} };
  probe.emit("runner", { name: "go test" });
  probe.begin("shop_test.go > TestCart");
  probe.emit("runner", { name: "go test", shortcut });
  assert.deepEqual((await probe.finish()).probes.tests[0].shortcut, shortcut);
});

test("a run's files are private, and gone when it ends", async (t) => {
  const TMPDIR = join(t.dir, "tmp");
  mkdirSync(TMPDIR);
  const probe = await probedCli(t, { discover: true }, [], { env: { TMPDIR } });
  const workspace = dirname(probe.plan.cache);
  assert.deepEqual([dirname(workspace), statSync(workspace).mode & 0o777], [TMPDIR, 0o700]);
  assert.equal((await probe.finish()).code, 0);
  assert.deepEqual(readdirSync(TMPDIR).filter((name) => name.startsWith("chaos-edge")), []);
});

test("a temporary folder that cannot be used is no bug of ours, at the start or later", async (t) => {
  const TMPDIR = t.file("not-a-folder", "");
  const { code, output } = await t.cli(["run", "--", "true"], { env: { TMPDIR } });
  assert.equal(code, 1);
  assert.match(output, /cannot keep working files in \S+not-a-folder: .*set TMPDIR/);
  assert.doesNotMatch(output, /bug/);

  const probe = await probedRun(t);
  rmSync(dirname(probe.plan.events), { recursive: true });
  assert.match((await probe.finish()).error, /^WorkspaceError: cannot keep working files in .*TMPDIR/);
});
