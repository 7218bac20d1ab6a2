// Windows has no process groups, and cannot say whose an orphan was. What it has is the job object, which holds a process and
// all that it starts. No runtime offers one, so a PowerShell keeps them. They end with it, and it ends with this process.
import { spawn } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { reason } from "../base/reason.ts";

const MAX_POLLS = 200;

/**
 * In C# 5, for the PowerShell that comes with Windows. It answers each line with one: `ID` makes a job, and `-ID` ends it. It
 * never waits, since a process has to be in its job before it starts another.
 */
const SOURCE = `using System; using System.Collections.Generic; using System.Runtime.InteropServices;
public static class Jobs {
  [DllImport("kernel32")] static extern IntPtr CreateJobObjectW(IntPtr security, IntPtr name);
  [DllImport("kernel32")] static extern bool SetInformationJobObject(IntPtr job, int kind, int[] info, int size);
  [DllImport("kernel32")] static extern bool QueryInformationJobObject(IntPtr job, int kind, int[] info, int size, IntPtr got);
  [DllImport("kernel32")] static extern IntPtr OpenProcess(int access, bool inherit, int id);
  [DllImport("kernel32")] static extern bool AssignProcessToJobObject(IntPtr job, IntPtr process);
  [DllImport("kernel32")] static extern bool TerminateJobObject(IntPtr job, int code);
  [DllImport("kernel32")] static extern bool CloseHandle(IntPtr handle);
  const int Accounting = 1, ActiveProcesses = 10, Limits = 9, LimitFlags = 4, KillOnClose = 0x2000, QuotaAndTerminate = 0x101;
  static Dictionary<int, IntPtr[]> jobs = new Dictionary<int, IntPtr[]>();

  public static void Serve() {
    for (string line = "0"; line != null; line = Console.ReadLine()) {
      int id = int.Parse(line);
      if (id > 0) jobs[id] = Open(id);
      Console.WriteLine(jobs.ContainsKey(-id) && !End(-id) ? "ending" : "done");
    }
  }

  // While the process's handle is open, no other gets its id.
  static IntPtr[] Open(int id) {
    IntPtr job = CreateJobObjectW(IntPtr.Zero, IntPtr.Zero), process = OpenProcess(QuotaAndTerminate, false, id);
    var limits = new int[IntPtr.Size == 8 ? 36 : 28];
    limits[LimitFlags] = KillOnClose;
    SetInformationJobObject(job, Limits, limits, limits.Length * 4);
    AssignProcessToJobObject(job, process);
    return new[] { job, process };
  }

  static bool End(int id) {
    TerminateJobObject(jobs[id][0], 1);
    var counts = new int[12];
    QueryInformationJobObject(jobs[id][0], Accounting, counts, 48, IntPtr.Zero);
    if (counts[ActiveProcesses] > 0) return false;
    foreach (var handle in jobs[id]) CloseHandle(handle);
    return jobs.Remove(id);
  }
}`;

/** Gives `watchGroup` for Windows. Rejects if PowerShell is missing or restricted. */
export async function startJobs(): Promise<(pid: number) => () => Promise<void>> {
  const args = ["-NoProfile", "-NonInteractive", "-Command", "Add-Type $env:JOBS_SOURCE; [Jobs]::Serve()"];
  // Hidden, it has a console of its own, which Ctrl-C does not reach.
  const keeper = spawn("powershell.exe", args, { env: { ...process.env, JOBS_SOURCE: SOURCE }, windowsHide: true });
  let complaint = "";
  keeper.stderr.on("data", (text) => complaint += text);
  keeper.stdin.on("error", () => {});
  const gone = new Promise<IteratorResult<string>>((resolve) => {
    keeper.on("error", (error) => complaint = reason(error)).on("close", () => resolve({ done: true, value: "" }));
  });
  const answers = createInterface(keeper.stdout)[Symbol.asyncIterator]();
  const answer = (): Promise<IteratorResult<string>> => Promise.race([answers.next(), gone]);
  const ask = (id: number): Promise<IteratorResult<string>> => (keeper.stdin.write(`${id}\n`), answer());
  if ((await answer()).done) throw new Error(await gone.then(() => complaint.trim().split(/\r?\n/)[0]));
  return (pid) => {
    ask(pid);
    return async () => {
      for (let i = 0; i < MAX_POLLS && (await ask(-pid)).value === "ending"; i++) await sleep(10);
    };
  };
}
