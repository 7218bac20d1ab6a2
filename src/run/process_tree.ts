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
  isMarked: boolean;
  /** The processor time that it has used, in hundredths of a second. */
  ticks: number;
}

/**
 * The ids of the live processes of a command: `roots`, any that carries the mark, and whatever one of those is the
 * parent of, or leads the group or session of. `session` is the command's own, if it has one, which outlives its leader.
 */
export function processesOf(roots: Iterable<number>, mark: string, session?: number): number[] {
  const all = liveProcesses(`${MARK_VARIABLE}=${mark}`);
  const known = new Set(roots);
  const isOwn = ({ pid, owners, isMarked }: Process): boolean =>
    isMarked || known.has(pid) || session !== undefined && owners.includes(session);
  const found = new Set(all.filter(isOwn).map(({ pid }) => pid));
  for (const owner of found) for (const { pid, owners } of all) if (owners.includes(owner)) found.add(pid);
  return [...found];
}

/** A number that changes while any of this process's commands computes. Windows does not tell. */
export function processorTicks(): number {
  if (process.platform === "win32") return 0;
  return liveProcesses(`${MARK_VARIABLE}=${MARK_PREFIX}`).reduce((sum, one) => sum + (one.isMarked ? one.ticks : 0), 0);
}

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
      else process.kill(pid, signal);
    } catch {
      // It has ended meanwhile.
    }
  }
}

function liveProcesses(mark: string): Process[] {
  return process.platform === "linux" ? fromProc(mark) : fromPs(mark);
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

/** For systems with no `/proc`, such as macOS. With `e`, a process's variables follow its command. */
export function fromPs(mark: string): Process[] {
  const columns = ["pid", "ppid", "pgid", "state", "time", "command"].flatMap((name) => ["-o", `${name}=`]);
  const listing = spawnSync("ps", ["axeww", ...columns], { encoding: "latin1", maxBuffer: 2 ** 28 }).stdout ?? "";
  return [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(?:\d+-)?([\d:.]+) (.*)/gm)]
    .map(([, pid, parent, group, time, command]) => ({
      pid: Number(pid),
      owners: [Number(parent), Number(group)],
      isMarked: command.includes(mark),
      ticks: 100 * time.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0),
    }));
}
