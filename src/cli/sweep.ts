import process from "node:process";
import type { Log } from "../base/log.ts";
import { Notices } from "../base/notices.ts";
import { usersShell } from "../run/shell.ts";
import { STOP_SIGNALS } from "../run/signals.ts";
import { startWatchdog } from "../run/watchdog.ts";
import { Workspace } from "../run/workspace.ts";
import { CommandRunner, type CommandSettings } from "../sweep/runners/command.ts";
import { RemoteCalls } from "../sweep/runners/remote_calls.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";
import { endRecording, recordingFileOf, remoteOptionsOf } from "./recording.ts";
import { policyFor, readSetup } from "./setup.ts";
import { type Surroundings, SweepJob } from "./sweep_job.ts";
import { isLocal } from "../net/http/loopback.ts";
import { parseTarget } from "../net/http/target.ts";
import type { Config } from "../rules/config/schema.ts";
import { tcpServices } from "../rules/config/tcp_rules.ts";
import { parseHostPattern } from "../rules/schema/host_pattern.ts";

/** Sweeps a command, and reports on it. Gives the exit code. */
export function sweep(flags: Flags, command: string[], log: Log): Promise<number> {
  const stop = new AbortController();
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort(signal));
  const around = { root: process.cwd(), out: process.stdout, err: process.stderr, signal: stop.signal };
  return sweepIn({ ...around, guard: startWatchdog }, flags, command, log);
}

/** All that a sweep takes from its process, so that it can also run inside another. */
export interface Host extends Surroundings, Pick<CommandSettings, "signal" | "start"> {
  /** Sees to it that nothing is left, the temporary folder included, if the process is killed. */
  guard?(folder: string, log: Log): Promise<void>;
}

export async function sweepIn(host: Host, flags: Flags, command: string[], log: Log): Promise<number> {
  const { root, signal, start } = host;
  refuseUnusable(flags);
  const { draft, instance, server } = readSetup({ ...flags, port: flags.port ?? 0 }, log, undefined, {
    discovers: true,
  });
  refuseRemoteTcp(draft.config, flags);
  const file = recordingFileOf(flags, draft.config, log);
  const remote = new RemoteCalls({ ...remoteOptionsOf(flags), tape: file?.add, say: (text) => job.say(text) });
  const job: SweepJob = new SweepJob(flags, draft.config, command, host, remote);
  const proxy: CommandSettings["proxy"] = () => ({
    // The report gives a notice once, where each trial would log it again.
    instance: { ...instance, active: {}, policy: policyFor(flags, server.access), notices: new Notices(() => {}) },
    server,
  });
  const workspace = new Workspace(root);
  try {
    await host.guard?.(workspace.folder, log);
    const settings = { command, proxy, workspace, signal, start, timeoutMs: flags.sweep.timeoutMs, say: job.say };
    const { check } = flags.sweep;
    const checker = check === undefined
      ? undefined
      : new CommandRunner({ ...settings, command: usersShell().running(check), start: undefined });
    const code = await job.run(new CommandRunner({ ...settings, remote }), checker, signal);
    return !file || endRecording(file, log) ? code : code || 1;
  } finally {
    workspace.close();
  }
}

/** No recording can stand for a database, so every trial would write to the real one. */
function refuseRemoteTcp({ services }: Config, { live }: Flags): void {
  for (const name of tcpServices(services)) {
    const site = parseTarget(services![name].target!);
    if (isLocal(site.hostname) || live.some((host) => parseHostPattern(host).fits(site))) continue;
    throw new UsageError(
      `the TCP service ${name} is not on this machine, and no recording can stand for it; ` +
        `if trials may write to it, and leave work half done there, allow that with --live ${site.host}`,
    );
  }
}

function refuseUnusable(
  { workers, store, presets, port, controlPort, sweep: { jobs = 1, check, accept, updateAccept } }: Flags,
): void {
  if (workers !== undefined || store !== undefined || presets.length > 0) {
    throw new UsageError(
      "sweep writes its own rules for proxies of its own, so it takes no --preset, --workers or --store",
    );
  }
  if (jobs > 1 && (port || controlPort)) {
    throw new UsageError("--jobs needs a free port for each job, so it takes no fixed port");
  }
  if (jobs > 1 && check !== undefined) {
    throw new UsageError("--check looks at what one trial left behind, so it takes no --jobs");
  }
  if (updateAccept && accept === undefined) {
    throw new UsageError("--update-accept needs --accept FILE, the file to write");
  }
}
