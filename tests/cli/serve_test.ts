import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import process from "node:process";
import { PRESETS } from "../../src/rules/config/presets.ts";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { helpText } from "../../src/cli/help.ts";
import { connect, until } from "../support/clients.ts";
import { launch, MAIN, portOf } from "../support/processes.ts";
import { test } from "../support/world.ts";

test("with no file and no flags it serves the demo, on both names of loopback", async (t) => {
  const p = await t.serve();
  assert.match(
    p.run.stdout,
    /^chaos-edge listening on http:\/\/127\.0\.0\.1:\d+ -> demo\ndashboard: http:\S+\/_chaos\/\nseed: \d+\n$/,
  );
  assert.equal((await (await fetch(`http://localhost:${p.port}/users/1`)).json()).id, 1);
});

test("a flag goes before its twin, and switches take the usual words", () => {
  const env = {
    CHAOS_PORT: "1",
    CHAOS_SEED: "007",
    CHAOS_NO_WATCH: "yes",
    CHAOS_VERBOSE: "0",
    CHAOS_PRESET: "mobile-3g, llm-stream",
  };
  const { port, seed, watch, verbose, presets } = parseCommandLine(["--port=2"], env).flags;
  assert.deepEqual([port, seed, watch, verbose, presets], [2, "007", false, false, ["mobile-3g", "llm-stream"]]);
  assert.equal(parseCommandLine([], { CHAOS_LISTENER: "edge" }).flags.listener, "edge");
  assert.deepEqual(parseCommandLine(["run", "--", "npm", "--help", "--"], {}).child, ["npm", "--help", "--"]);
});

test("a sweep's selection is read as it was typed, and a bad one is refused", () => {
  const parse = (args, env = {}) => parseCommandLine(["sweep", ...args, "--", "true"], env).flags;
  const { tests, strict, sweep } = parse(["--test=a[1,2]", "--test=b", "--shard=2/4", "--since=HEAD~1", "--strict"]);
  assert.deepEqual(
    [tests, strict, sweep.shard, sweep.since, sweep.jobs],
    [["a[1,2]", "b"], true, { index: 2, count: 4 }, "HEAD~1", undefined],
  );
  for (const shard of ["0/4", "5/4", "2", "1/0", "1/2/3", "a/b"]) {
    assert.throws(() => parse(["--shard", shard]), /--shard: expected I\/N/);
  }
  assert.throws(() => parse([], { CHAOS_SINCE: "-p" }), /CHAOS_SINCE: expected a git ref/);
  assert.throws(() => parseCommandLine(["--test", "a"], {}), /--test is a flag of run and sweep/);
  assert.equal(parseCommandLine([], { CHAOS_SHARD: "for another command" }).flags.sweep.shard, undefined);
});

test("each command has its own help", () => {
  const help = (...args) => helpText(parseCommandLine(args, {}).topic);
  assert.match(help("sweep", "--help"), /^Usage: chaos-edge sweep[^]*--strict .*advice[^]*--shard I\/N/);
  assert.equal(help("help", "sweep"), help("sweep", "-h"));
  assert.match(help("run", "--help"), /--strict .*verdict[^]*--junit/);
  assert.doesNotMatch(help("run", "--help") + help("--help"), /--shard/);
});

test("the file's port goes before PORT", async (t) => {
  const busy = await t.upstream();
  t.file("chaos.yaml", "target: demo\nport: 0");
  assert.notEqual(await portOf(launch(t, MAIN, { env: { PORT: `${busy.port}` } })), busy.port);
});

test("a bad start exits with 1 and a remedy, never a stack trace", async (t) => {
  const busy = await t.upstream();
  const cases = [
    [["--prot", "1"], /Did you mean --port/],
    [["--port"], /needs a value/],
    [["--port", "99999"], /0 to 65535/],
    [["--preset", "3g"], /mobile-3g/],
    [["--target", "ftp://x"], /--target: expected an http/],
    [["--target", "localhost:5000"], /proxy itself/],
    [["--host", "localhost", "--target", "127.0.0.1:5000"], /proxy itself/],
    [["--config", "missing.yaml"], /no file missing.yaml/],
    [["--config", t.file("bad.yaml", "target: demo\nglobal: [latncy]")], /bad.yaml:2:10: .*latency/],
    [["mine.yaml"], /--config mine.yaml/],
    [["run"], /after --/],
    [["--port", `${busy.port}`], /already in use.*--port/],
    [["--port", `${busy.port}`, "--listener", "edge"], /already in use.*--port/],
    [["--port", `${busy.port}`, "--workers", "2"], /already in use.*--port/],
    [["--port", "0", "--control-port", `${busy.port}`], /already in use.*--control-port/],
    [["--port", "0", "--store", t.file("not.db", "not a database, just some text")], /store/],
  ];
  for (const [args, message] of cases) {
    const { code, output } = await t.cli(args);
    assert.equal(code, 1, output);
    assert.match(output, message);
    assert.doesNotMatch(output, /^\s+at /m);
  }
});

test("help, version, presets and check print and exit with 0", async (t) => {
  assert.match((await t.cli(["--help"])).stdout, /--allow-scripts/);
  assert.match((await t.cli(["--version"])).stdout, /^chaos-edge \d+\.\d+\.\d+\n$/);
  assert.equal((await t.cli(["presets"])).stdout.trim().split("\n").length, PRESETS.length);
  const body = "x".repeat(500_000);
  const { code, stdout } = await t.cli(["check", t.file("c.yaml", `target: demo\nglobal: [fail: { body: ${body} }]`)]);
  assert.deepEqual([code, JSON.parse(stdout).global[0].fail.body === body], [0, true]);
});

test("check warns of the faults that the chosen listener only approximates", async (t) => {
  t.file("chaos.yaml", "target: demo\nglobal: [dropConnection]");
  assert.doesNotMatch((await t.cli(["check"])).output, /approximated/);
  assert.match((await t.cli(["check", "--listener", "edge"])).output, /dropConnection is approximated/);
});

test("a save is reloaded with the overrides, a broken one is reported, and HTTP configs get no overrides", async (t) => {
  const file = t.file("chaos.yaml", "target: http://localhost:1");
  const p = await t.serve(["--target", "demo", "--seed", "5"]);
  renameSync(t.file("new.yaml", "global: [fail: { status: 418 }]"), file);
  await until(async () => (await p.send("/")).status === 418);
  assert.deepEqual(await p.api("config").then(({ version, seed, target }) => [version, seed, target]), [2, 5, "demo"]);

  writeFileSync(file, "global: [");
  await until(() => /not reloaded, and version 2 still runs.*YAML/.test(p.run.output));
  await p.reload({ seed: 6 });
  assert.equal((await p.api("config")).seed, 6);
});

test("on SIGTERM a request in flight finishes, an endless one is cut, and the exit is 0", async (t) => {
  t.file("chaos.yaml", "target: demo\nroutes: { /users: [latency: 500], /ever: [hang] }");
  const p = await t.serve();
  (await connect(t, p.port)).write("GET /_chaos/events HTTP/1.0\r\n\r\n");
  const replies = [p.send("/users"), p.send("/ever")];
  await until(async () => (await p.api("stats")).requests === 2);
  process.kill(p.run.child.pid, "SIGTERM");
  assert.deepEqual([...(await Promise.all(replies)).map(({ status }) => status), (await p.run.exited).code], [
    200,
    null,
    0,
  ]);
});

test("verbose lines are key=value, with a user's text quoted and credentials redacted", async (t) => {
  t.file("chaos.yaml", 'target: demo\nglobal: [{ name: "a\\nb \\e[0m", latency: 1 }]');
  const p = await t.serve(["--verbose"]);
  await p.send("/users?token=hunter2");
  const line = await until(() => p.run.stdout.split("\n").find((text) => text.includes("event=request")));
  assert.match(
    line,
    /^ts=\S+ event=request method=GET path="\/users\?token=\[redacted\]" status=200 .* faults="a\\nb \\u001b\[0m:latency"$/,
  );
});

test("a script's stray rejection does not end the process", async (t) => {
  t.file("chaos.yaml", `target: demo\nglobal: [bodyTransform: { response: "Promise.reject(new Error('stray'))" }]`);
  const p = await t.serve();
  await p.send("/users");
  await until(() => p.run.output.includes("stray"));
  assert.equal((await p.send("/users")).status, 200);
});

test("beyond loopback a token is made, unless --no-auth says otherwise", async (t) => {
  const guarded = await t.serve(["--host", "0.0.0.0"]);
  const authorization = `Bearer ${/token: (\w+)/.exec(guarded.run.stdout)[1]}`;
  assert.deepEqual([(await guarded.reload({})).status, (await guarded.reload({}, { authorization })).status], [
    401,
    200,
  ]);
  const open = await t.serve(["--host", "0.0.0.0", "--no-auth"]);
  assert.deepEqual(
    [(await open.reload({}, { host: "proxy:5000" })).status, /warning.*--no-auth/.test(open.run.output)],
    [200, true],
  );
});
