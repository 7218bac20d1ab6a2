import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";

/** Set for a command, with a value of its own, and so inherited by all that it starts. */
export const MARK_VARIABLE = "CHAOS_EDGE_RUN";

interface Process {
  pid: number;
  /** The ids of its parent, its process group and, where that is known, its session. */
  owners: number[];
  isMarked?: boolean;
}

/**
 * The ids of the live processes of a command: `roots`, on Linux any that carries the mark, and whatever one of those is the
 * parent of, or leads the group or session of. `session` is the command's own, if it has one, which outlives its leader.
 */
export function processesOf(roots: Iterable<number>, mark: string, session?: number): number[] {
  const all = process.platform === "linux" ? fromProc(`${MARK_VARIABLE}=${mark}`) : fromPs();
  const known = new Set(roots);
  const isOwn = ({ pid, owners, isMarked }: Process): boolean =>
    isMarked || known.has(pid) || session !== undefined && owners.includes(session);
  const found = new Set(all.filter(isOwn).map(({ pid }) => pid));
  for (const owner of found) for (const { pid, owners } of all) if (owners.includes(owner)) found.add(pid);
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
    const [state, ...owners] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
    if (stat === "" || state === "Z") return [];
    return { pid: Number(pid), owners: owners.map(Number), isMarked: read(pid, "environ").includes(mark) };
  });
}

function fromPs(): Process[] {
  const listing = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], { encoding: "utf8" }).stdout ??
    "";
  return [...listing.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, ...owners]) => ({
    pid: Number(pid),
    owners: owners.map(Number),
  }));
}
