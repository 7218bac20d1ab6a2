/** Linux reports CPU time in hundredths of a second, whatever its own tick. */
const TICK_US = 10_000;

export function parseStat(text: string): { group: number; cpuUs: number } {
  // The name before the last bracket may itself hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ").map(Number);
  return { group: fields[2], cpuUs: (fields[11] + fields[12]) * TICK_US };
}

export function groupMembers(group: number): string[] {
  return [...Deno.readDirSync("/proc")].map(({ name }) => name)
    .filter((pid) => /^\d+$/.test(pid) && parseStat(read(pid, "stat")).group === group);
}

/** User and system time, of all threads. */
export function cpuUs(pids: readonly string[]): number {
  return pids.reduce((sum, pid) => sum + (parseStat(read(pid, "stat")).cpuUs || 0), 0);
}

export function rssMiB(pids: readonly string[]): number {
  return pids.reduce((sum, pid) => sum + Number(read(pid, "status").match(/VmRSS:\s*(\d+)/)?.[1] ?? 0) / 1024, 0);
}

function read(pid: string, file: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${file}`);
  } catch {
    // The process has ended.
    return "";
  }
}
