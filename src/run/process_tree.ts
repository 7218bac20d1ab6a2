import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";

/** Set for a command, with a value of its own, and so inherited by all that it starts. */
export const MARK_VARIABLE = "CHAOS_EDGE_RUN";

/** How the marks of this process's commands start. */
export const MARK_PREFIX: string = randomUUID();

interface Process {
  pid: number;
  /** The ids of its parent, its process group and, where that is known, its session. */
  owners: number[];
  isMarked?: boolean;
  /** The processor time that it has used, in the system's ticks. */
  ticks?: number;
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

/** A number that changes while any of this process's commands computes. Only Linux tells. */
export function processorTicks(): number {
  if (process.platform !== "linux") return 0;
  return fromProc(`${MARK_VARIABLE}=${MARK_PREFIX}`).reduce((sum, one) => sum + (one.isMarked ? one.ticks! : 0), 0);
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
    const [state, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 13);
    if (stat === "" || state === "Z") return [];
    const fields = rest.map(Number);
    const isMarked = read(pid, "environ").includes(mark);
    return { pid: Number(pid), owners: fields.slice(0, 3), isMarked, ticks: fields[10] + fields[11] };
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
