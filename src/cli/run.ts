import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";
import { reason } from "../http/failures.ts";
import { type Log, printable } from "../log.ts";
import { statsOf, verdictOf } from "../report.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { type Flags, UsageError } from "./flags.ts";
import { start } from "./start.ts";
import { type LaneReport, summary } from "./summary.ts";

const FINDINGS_EXIT_CODE = 3;

/** Whatever is still open when the command has exited has no client left to wait for. */
const GRACE_MS = 500;

/** Serves on a free port while a command runs, and grades the traffic that it sent. Gives the exit code. */
export async function run(flags: Flags, command: string[], log: Log): Promise<number> {
  if (flags.workers !== undefined || flags.store !== undefined) {
    throw new UsageError("run grades one command's traffic on a proxy of its own, so it takes no --workers or --store");
  }
  const { instance, server, token, banner, stop } = await start({ ...flags, port: flags.port ?? 0 }, log);
  console.log(printable(banner.join("\n")));
  // Tests delete their lanes as they go, and what those saw counts too.
  const ended: LaneReport[] = [];
  instance.rules.onLaneEnd = (snapshot) => ended.push(reportOn(snapshot));

  const env = {
    ...process.env,
    CHAOS_URL: server.url,
    CHAOS_CONTROL_URL: server.controlUrl,
    ...token && { CHAOS_TOKEN: token },
  };
  const code = await execute(command, env, log);
  await stop(GRACE_MS);
  const reports = [
    reportOn(instance.rules.current),
    ...ended,
    ...instance.rules.lanes({ expiredToo: true }).map(reportOn),
  ];
  await instance.close();
  console.log(printable(summary(reports, code)));
  return code || (reports.every(({ verdict }) => verdict.ok) ? 0 : FINDINGS_EXIT_CODE);
}

function reportOn(snapshot: Snapshot): LaneReport {
  const { head, tallies: { counts }, log } = snapshot;
  return {
    lane: head.lane,
    seed: head.seed,
    requests: log.last,
    stats: statsOf(snapshot, counts),
    verdict: verdictOf(snapshot, counts),
  };
}

/** Gives the exit code as a shell would: 127 if it cannot start, 128 and the signal's number if one ends it. */
function execute([program, ...args]: string[], env: Record<string, string | undefined>, log: Log): Promise<number> {
  return new Promise((resolve) => {
    // On Windows, npm and its like are scripts, which only a shell can start.
    const child = spawn(program, args, { env, stdio: "inherit", shell: process.platform === "win32" });
    for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal!]));
    child.on("error", (error) => {
      log.warn(`cannot run ${program}: ${reason(error)}; check that it is installed and on PATH`);
      resolve(127);
    });
  });
}
