import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";

const script = (
  source,
) => ["--", Deno.execPath(), "eval", "--no-config", `const url = Deno.env.get("CHAOS_URL"); ${source}`];

test("run says what fired and what never did, and how to replay it", async (t) => {
  t.file("chaos.yaml", "target: demo\nport: 1\nglobal: [{ name: lag, latency: 1 }]\nroutes: { /typo: [fail] }");
  const { code, stdout } = await t.cli(["run", "--seed", "9", ...script("await (await fetch(url)).text()")]);
  assert.equal(code, 0, stdout);
  assert.match(
    stdout,
    /fired +lag, on 1 of 1: Waits 1 ms\.\n.*routes\["\/typo"\]\[0\] never fired[^]*Verdict: passed\nReplay with --seed 9/,
  );
});

test("a finding in a lane that was deleted still gives 3, unless the command failed", async (t) => {
  const source = `const { connect } = await import(${JSON.stringify(`${ROOT}src/client.ts`)});
    const lane = await connect(url).lane({ global: [{ when: { first: 1 }, fail: { phase: "response" } }] });
    for (const _ of [1, 2]) await (await fetch(lane.url + "/orders", { method: "POST" })).text();
    await lane.delete();`;
  const found = await t.cli(["run", ...script(source)]);
  assert.deepEqual([found.code, /FINDING +duplicate-write/.test(found.stdout)], [3, true], found.output);
  assert.equal((await t.cli(["run", ...script(`${source} Deno.exit(7)`)])).code, 7);
});

test("a command that is missing, or killed, gives a shell's exit code", async (t) => {
  const missing = await t.cli(["run", "--", "no-such-program"]);
  assert.deepEqual([missing.code, /cannot run no-such-program/.test(missing.output)], [127, true]);
  assert.equal((await t.cli(["run", "--", "sh", "-c", "kill -TERM $$"])).code, 143);
});

test("a duplicate's copies are all delivered, though the command has already exited", async (t) => {
  const up = await t.upstream((res) => setTimeout(() => res.end(), 20));
  t.file("chaos.yaml", `target: ${up.url}\nglobal: [duplicate: { times: 5 }]`);
  await t.cli(["run", ...script("await (await fetch(url)).text()")]);
  assert.equal(up.seen.length, 5);
});

const get = (path = "") => `await (await fetch(url + "${path}")).text();`;

test("run says passed only of a command that succeeded and tested something, and --strict fails the rest", async (t) => {
  const dead = await t.upstream();
  await dead.stop();
  const cases = [
    ["target: demo\nglobal: [latency: 1]", get(), 0, 0, /Verdict: passed/],
    [
      "target: demo\nglobal: [latency: 1]",
      `${get()} Deno.exit(5)`,
      5,
      5,
      /FAILED: no findings, but the command exited with 5/,
    ],
    ["target: demo", "", 0, 4, /sent nothing through the proxy.*CHAOS_URL[^]*Verdict: nothing was tested/],
    [`target: ${dead.url}`, get(), 0, 4, /Verdict: nothing was tested/],
    ["target: demo\nroutes: { /typo: [fail] }", get(), 0, 4, /Verdict: no findings, but no fault fired/],
  ];
  for (const [config, source, code, strictCode, says] of cases) {
    t.file("chaos.yaml", config);
    const [plain, strict] = await Promise.all(
      [[], ["--strict"]].map((flags) => t.cli(["run", ...flags, ...script(source)])),
    );
    assert.deepEqual([plain.code, strict.code], [code, strictCode], strict.output);
    assert.match(plain.stdout, says);
    assert.equal(/passed/.test(plain.stdout + strict.stdout), code + strictCode === 0);
  }
});

test("a WebSocket counts as faulted once its fault fires, and not for being armed", async (t) => {
  const up = await t.upstream();
  const talk = `const socket = new WebSocket(url);
    socket.onopen = () => socket.send("a");
    socket.onmessage = () => socket.close();`;
  const verdicts = await Promise.all([1, 2].map(async (closeAfter) => {
    const file = t.file(`${closeAfter}.yaml`, `target: ${up.url}\nglobal: [websocket: { closeAfter: ${closeAfter} }]`);
    return /Verdict: (.*)/.exec((await t.cli(["run", "--config", file, ...script(talk)])).stdout)?.[1];
  }));
  assert.deepEqual(verdicts, ["passed", "no findings, but no fault fired"]);
});

test("run remembers what a reset or a cleared journal forgot, leads with it, and writes JUnit and HAR", async (t) => {
  const source = `const { connect } = await import(${JSON.stringify(`${ROOT}src/client.ts`)});
    for (const id of ["a", "b", "guilty"]) {
      const lane = await connect(url).lane({ global: [{ when: { first: 1 }, fail: { phase: "response" } }] }, { id });
      const headers = id === "guilty" ? {} : { "idempotency-key": id };
      for (const _ of [1, 2]) await (await fetch(lane.url + "/orders?token=hunter2", { method: "POST", headers })).text();
      await (id === "a" ? lane.clearJournal() : lane.reset());
    }`;
  const flags = ["--strict", "--junit", "out/verdict.xml", "--har", "out/traffic.har"];
  const { code, stdout } = await t.cli(["run", ...flags, ...script(source)]);
  assert.equal(code, 3, stdout);
  assert.match(stdout, /^seed: \d+\n\n +FINDING +duplicate-write.*in lane guilty\n +fix +Make one/m);
  assert.match(stdout, /2 lanes with no finding and no warning: 4 requests, faults on 2/);
  assert.doesNotMatch(stdout, /warning {2}|Default rules/);
  const [junit, har] = ["verdict.xml", "traffic.har"].map((name) => readFileSync(`${t.dir}/out/${name}`, "utf8"));
  assert.match(
    junit,
    /<testsuites tests="12" failures="1"[^]*classname="chaos-edge.guilty" name="duplicate-write"><failure/,
  );
  assert.deepEqual([JSON.parse(har).log.entries.length, /hunter2/.test(stdout + junit + har)], [6, false]);
});

test("the advice to replay says when it will not hold", async (t) => {
  t.file("chaos.yaml", "target: demo\nglobal: [failRandomly: { rate: 0.5 }]");
  const [fixed, fresh] = await Promise.all(
    ["7", crypto.randomUUID()].map((id) => t.cli(["run", ...script(get(`/users/${id}`))])),
  );
  assert.deepEqual([fixed, fresh].map(({ stdout }) => /will not hold for URLs that change.*GET \/users/.test(stdout)), [
    false,
    true,
  ]);
});

test("a report that could not be written is refused before the command runs, and so is a flag of another command", async (t) => {
  const { code, output } = await t.cli(["run", "--junit", t.dir, "--", "echo", "it ran"]);
  assert.deepEqual([code, /--junit: cannot write .* folder/.test(output), output.includes("it ran")], [1, true, false]);
  assert.match((await t.cli(["--strict"])).output, /--strict is a flag of run/);
});

test("a program with = in its path runs, and gets variables of any name", async (t) => {
  const env = { "-i": "a dash", "X-Y": "1 = 2", PLAIN: "3" };
  const source = `console.log(JSON.stringify([Deno.args, ...${
    JSON.stringify(Object.keys(env))
  }.map((name) => Deno.env.get(name))]));
    Deno.exit(7);`;
  Deno.symlinkSync(Deno.execPath(), `${t.dir}/a=b`);
  for (const program of ["./a=b", Deno.execPath()]) {
    const { code, stdout } = await t.cli(["run", "--", program, "eval", "--no-config", source, "c=d"], { env });
    assert.deepEqual([code, stdout.includes(JSON.stringify([["c=d"], ...Object.values(env)]))], [7, true], program);
  }
  chmodSync(t.file("c=d.sh", "#!/bin/sh\nexit 8\n"), 0o755);
  assert.equal((await t.cli(["run", "--", "./c=d.sh"], { env })).code, 8);
});
