import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import process from "node:process";
import { isAlive, launch } from "../support/processes.ts";
import { test } from "../support/world.ts";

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
