import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import process from "node:process";
import { until } from "../support/clients.ts";
import { isAlive, launch } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { reportFile, startSweep, sweepProcess } from "./support.ts";

test("helpers with no parent and an environment of their own are ended, and a bystander is not", async (t) => {
  const bystander = launch(t, ["sleep", "99"]);
  // In the command's group, in another group of its session, and in the session of a server that it started.
  const script = t.file(
    "suite.sh",
    `helper() { env -i sleep 99 >/dev/null 2>&1 & echo $! >> pids; }
    export -f helper
    (helper)
    (set -m; helper)
    mkfifo ready
    setsid bash -c '(helper); echo > ready; exec sleep 99' >/dev/null 2>&1 &
    read < ready; rm ready
    curl -sf "$CHAOS_URL/users"`,
  );
  const { code, output } = await t.cli([
    "sweep",
    "--target",
    (await t.upstream()).url,
    "--faults",
    "outage",
    "--",
    "bash",
    script,
  ]);
  const pids = readFileSync(`${t.dir}/pids`, "utf8").trim().split("\n").map(Number);
  const survivors = pids.filter(isAlive);
  for (const pid of survivors) process.kill(pid);
  assert.deepEqual([code, pids.length, survivors, isAlive(bystander.child.pid)], [0, 9, [], true], output);
}, { needs: ["bash", "curl", "setsid"] });

/** Each run leaves a process behind, in a session of its own, and notes its id and the run's own. */
const LITTERING = `
  const { spawn } = await import("node:child_process");
  const orphan = spawn("sleep", ["99"], { detached: true, stdio: "ignore" });
  orphan.unref();
  fs.appendFileSync("pids", process.pid + " " + orphan.pid + " ");`;

const survivors = (t) => readFileSync(`${t.dir}/pids`, "utf8").trim().split(" ").filter(isAlive);

test("a hung command is ended with all that it started, and so is what a passing one leaves", async (t) => {
  const { outcomes, stdout } = await sweepProcess(t, `${LITTERING} await call("/a", { signal: null });`, [
    "--faults",
    "hang",
    "--timeout",
    "3s",
  ]);
  assert.deepEqual([outcomes, survivors(t)], [{ "GET /a hang": "HUNG" }, []]);
  assert.match(stdout, /GET \/a still waits after [\d.]+ s when no answer comes/);
});

test("Ctrl-C gives the report so far, and leaves no process", async (t) => {
  const run = await startSweep(t, `${LITTERING} runs(); await call("/a", { signal: null });`, [
    "--faults",
    "error,hang",
  ]);
  await until(() => readFileSync(`${t.dir}/runs`).length === 5);
  process.kill(-run.child.pid, "SIGINT");
  assert.deepEqual([(await run.exited).code, survivors(t)], [130, []], run.output);
  const { trials, notTried } = JSON.parse(reportFile(t, "report.json"));
  assert.deepEqual([trials.map(({ id, outcome }) => [id, outcome]), notTried], [[["GET /a error", "failed"]], [
    "GET /a hang",
  ]]);
});

if (existsSync("/dev/full")) {
  test("a full disk stops the sweep with a clear error, and leaves no process", async (t) => {
    const { report } = await sweepProcess(t, `${LITTERING} await call("/a");`, ["--faults", "outage"]);
    const path = `${t.dir}/chaos-report/${report.trials[0].config}`;
    Deno.removeSync(path);
    symlinkSync("/dev/full", path);
    const { code, output } = await sweepProcess(t, `${LITTERING} await call("/a");`, ["--faults", "outage"]);
    assert.deepEqual(
      [code, /cannot write to chaos-report: .*space/is.test(output.replace(/\s+/g, " ")), survivors(t)],
      [1, true, []],
      output,
    );
  });
}

test("a sweep that is killed leaves no process and no temporary folder", async (t) => {
  const TMPDIR = `${t.dir}/tmp`;
  mkdirSync(TMPDIR);
  const run = await startSweep(t, `${LITTERING} runs(); await sleep(99_000);`, [], { env: { TMPDIR } });
  await until(() => readFileSync(`${t.dir}/runs`).length === 1);
  assert.deepEqual([survivors(t).length, readdirSync(TMPDIR).length], [2, 1]);
  await run.kill();
  await until(() => survivors(t).length + readdirSync(TMPDIR).length === 0, "the watchdog to clean up");
});

test("a command in watch mode is given up, with its last lines", async (t) => {
  const { code, output } = await sweepProcess(
    t,
    `console.log("1 passed. Waiting for file changes..."); await sleep(99_000);`,
  );
  assert.equal(code, 2, output);
  assert.match(output, /waiting for files to change[^]*vitest\s+run[^]*\| 1 passed/);
});
