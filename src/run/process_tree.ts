import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";

/** Set for a command, with a value of its own, and so inherited by all that it starts. */
export const MARK_VARIABLE = "CHAOS_EDGE_RUN";

interface Process {
  pid: number;
  parent: number;
  isMarked?: boolean;
}

/** The ids of the live processes under `roots`, and on Linux of any that carries the mark, however it was orphaned. */
export function processesOf(roots: Iterable<number>, mark: string): number[] {
  const all = process.platform === "linux" ? fromProc(`${MARK_VARIABLE}=${mark}`) : fromPs();
  const known = new Set(roots);
  const found = new Set(all.filter(({ pid, isMarked }) => isMarked || known.has(pid)).map(({ pid }) => pid));
  for (const ancestor of found) for (const { pid, parent } of all) if (parent === ancestor) found.add(pid);
  return [...found];
}

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
      else process.kill(pid, signal);
    } catch {
      // It has ended meanwhile.
    }
  }
}

function fromProc(mark: string): Process[] {
  const read = (pid: string, file: string): string => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "latin1");
    } catch {
      // It has ended, or is another user's.
      return "";
    }
  };
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name)).flatMap((pid) => {
    const stat = read(pid, "stat");
    const [state, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 2);
    if (stat === "" || state === "Z") return [];
    return { pid: Number(pid), parent: Number(parent), isMarked: read(pid, "environ").includes(mark) };
  });
}

function fromPs(): Process[] {
  const listing = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" }).stdout ?? "";
  return [...listing.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => ({
    pid: Number(pid),
    parent: Number(parent),
  }));
}
