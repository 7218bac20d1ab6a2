// SIGKILL leaves no chance to clean up. So a small process waits for this one's end, and then ends what it had started.
import { spawn } from "node:child_process";
import process from "node:process";
import type { Log } from "../base/log.ts";
import { reason } from "../base/reason.ts";
import { MARK_PREFIX, MARK_VARIABLE } from "./process_tree.ts";
import { startJobs } from "./windows_jobs.ts";

/** Each line of its input lists the process groups that are alive. Those that left their group still carry the mark. */
const SCRIPT = `trap '' INT TERM HUP
  while read -r line; do groups=$line; done
  for group in $groups; do kill -KILL "-$group"; done
  for pass in 1 2; do
    if [ -e /proc/self/environ ]; then grep -l "$1" /proc/[0-9]*/environ | cut -d/ -f3
    else ps axeww -o pid= -o command= | grep "$1"; fi | while read -r pid rest; do kill -KILL "$pid"; done
  done
  rm -rf "$2"`;

/** Has the watchdog look after a command, by its first process. Call the result when it is over: on Windows, that ends its orphans. */
export let watchGroup: (pid: number) => () => unknown = () => () => {};

/** From now on, this process's death ends its commands and, except on Windows, removes `folder`. */
export async function startWatchdog(folder: string, log: Log): Promise<void> {
  if (process.platform === "win32") {
    watchGroup = await startJobs().catch((error) => {
      log.warn(`a process that a test leaves behind will not be ended, since PowerShell failed: ${reason(error)}`);
      return watchGroup;
    });
    return;
  }
  // The brackets keep the pattern from finding the watchdog itself.
  const args = ["-c", SCRIPT, "chaos-edge-watchdog", `${MARK_VARIABLE}[=]${MARK_PREFIX}`, folder];
  const { stdin } = spawn("/bin/sh", args, { stdio: ["pipe", "ignore", "ignore"], detached: true })
    .on("error", () => {});
  stdin?.on("error", () => {});
  const groups = new Set<number>();
  const tell = (): unknown => stdin?.write(`${[...groups].join(" ")}\n`);
  watchGroup = (id) => {
    groups.add(id);
    tell();
    return () => groups.delete(id) && tell();
  };
}
