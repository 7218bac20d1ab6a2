import type { Draft } from "../config/read.ts";
import { Instance, type InstanceOptions } from "../instance.ts";
import { launch, type Server, type ServerOptions } from "../server.ts";
import { Command } from "./command.ts";
import { type LaneRecord, type LaneReport, LaneReports } from "./lane_reports.ts";
import { withSignals } from "./signals.ts";

/** Whatever is still open when the command has exited has no client left to wait for. */
const GRACE_MS = 500;

export interface RunOptions {
  instance: InstanceOptions;
  server: ServerOptions;
  keepRecords?: boolean;
  /** Called before the command starts. */
  onListening?(instance: Instance, server: Server): void;
}

export interface RunReport {
  /** Where the proxy was. */
  url: string;
  exitCode: number;
  /** The default rules come first. */
  lanes: LaneReport[];
  records: LaneRecord[];
  recordsLeftOut: number;
}

/** Serves a config while a command runs, and reports on the traffic that the command sent. */
export async function runOnce(draft: Draft, command: readonly string[], options: RunOptions): Promise<RunReport> {
  const instance = new Instance(options.instance);
  const reports = new LaneReports(instance, options);
  try {
    const server = await launch(instance, draft, { ...options.server, source: "file" });
    options.onListening?.(instance, server);
    const { token } = options.server.access;
    const env = { CHAOS_URL: server.url, CHAOS_CONTROL_URL: server.controlUrl, ...token && { CHAOS_TOKEN: token } };
    const { command: running, finish } = withSignals(() => new Command(command, { env }));
    const exitCode = await running.exited;
    await finish();
    await server.stop(GRACE_MS);
    const { records, recordsLeftOut } = reports;
    return { url: server.url, exitCode, lanes: reports.finish(), records, recordsLeftOut };
  } finally {
    await instance.close();
  }
}
