// SIGKILL leaves no chance to clean up. So a small process waits for this one's end, and then ends what it had started.
import { type ChildProcess, spawn } from "node:child_process";
import process from "node:process";
import { MARK_PREFIX, MARK_VARIABLE } from "./process_tree.ts";

/** Each line of its input lists the process groups that are alive. Those that left their group still carry the mark. */
const SCRIPT = `trap '' INT TERM HUP
  while read -r line; do groups=$line; done
  for group in $groups; do kill -KILL "-$group"; done
  for pass in 1 2; do
    for file in $(grep -l "$1" /proc/[0-9]*/environ); do pid=\${file#/proc/}; kill -KILL "\${pid%/*}"; done
  done
  rm -rf "$2"`;

const groups = new Set<number>();
let watchdog: ChildProcess | undefined;

/** From now on, this process's death ends its commands and removes `folder`. */
export function startWatchdog(folder: string): void {
  if (process.platform === "win32") return;
  const args = ["-c", SCRIPT, "chaos-edge-watchdog", `${MARK_VARIABLE}=${MARK_PREFIX}`, folder];
  watchdog = spawn("/bin/sh", args, { stdio: ["pipe", "ignore", "ignore"], detached: true }).on("error", () => {});
  watchdog.stdin?.on("error", () => {});
}

/** Gives the function to call once the group has ended. */
export function watchGroup(id: number): () => void {
  const tell = (): void => void watchdog?.stdin?.write(`${[...groups].join(" ")}\n`);
  groups.add(id);
  tell();
  return () => void (groups.delete(id) && tell());
}
