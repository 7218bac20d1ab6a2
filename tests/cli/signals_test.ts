import assert from "node:assert/strict";
import process from "node:process";
import { until } from "../support/clients.ts";
import { isAlive, launch, MAIN } from "../support/processes.ts";
import { test } from "../support/world.ts";

const COUNTING = `let n = 0;
  Deno.addSignalListener("SIGINT", () => n++ || setTimeout(() => Deno.exit(n), 600));
  setInterval(() => {}, 1000);
  console.log("waiting");`;

test("SIGINT reaches the command once, whether it was sent to the group, as by Ctrl-C, or to run alone", async (t) => {
  for (const sign of [-1, 1]) {
    const run = launch(t, [...MAIN, "run", "--", Deno.execPath(), "eval", "--no-config", COUNTING]);
    await until(() => run.stdout.includes("waiting"));
    process.kill(sign * run.child.pid, "SIGINT");
    assert.deepEqual([(await run.exited).code, /Verdict/.test(run.stdout)], [1, true], run.output);
  }
});

test("SIGTERM and SIGHUP end all that the command started, orphans and the stubborn too", async (t) => {
  const script = `sleep 99 & echo "pid $!"; (setsid sleep 99 & echo "pid $!"); (trap "" TERM HUP; exec sleep 99) &
    echo "pid $! last"; wait`;
  await Promise.all([["SIGTERM", 143], ["SIGHUP", 129]].map(async ([signal, code]) => {
    const run = launch(t, [...MAIN, "run", "--", "sh", "-c", script]);
    await until(() => run.stdout.includes("last"));
    process.kill(run.child.pid, signal);
    assert.equal((await run.exited).code, code, run.output);
    assert.deepEqual([...run.stdout.matchAll(/pid (\d+)/g)].map(([, pid]) => isAlive(pid)), [false, false, false]);
  }));
}, { needs: ["setsid"] });

test("a command that a signal with no name kills has not succeeded, and an empty one is a usage error", async (t) => {
  if (process.platform === "linux") assert.equal((await t.cli(["run", "--", "sh", "-c", "kill -40 $$"])).code, 168);
  const { code, output } = await t.cli(["run", "--", ""]);
  assert.deepEqual([code, output.trim()], [1, "chaos-edge: run needs a command after --, as in: run -- npm test"]);
});

test("the command gets its arguments and every variable as they were given", async (t) => {
  const source = `console.log(JSON.stringify([Deno.args, Deno.env.get("INPUT_MY-KEY")]))`;
  const args = ["a b", "$HOME", "", "*"];
  const env = { "INPUT_MY-KEY": "x '$y'\nz" };
  const { stdout } = await t.cli(["run", "--", Deno.execPath(), "eval", "--no-config", source, ...args], { env });
  assert.ok(stdout.includes(JSON.stringify([args, env["INPUT_MY-KEY"]])), stdout);
});

test("a verbose proxy whose output has closed goes on serving, and stops when told", async (t) => {
  const p = await t.serve(["--verbose"]);
  p.run.child.stdout.destroy();
  p.run.child.stderr.destroy();
  assert.deepEqual(await p.statuses(5, "/users"), Array(5).fill(200));
  process.kill(p.run.child.pid, "SIGTERM");
  assert.equal((await p.run.exited).code, 0);
});
