import assert from "node:assert/strict";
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
