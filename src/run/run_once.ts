import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { wallClock } from "../base/wall_clock.ts";
import type { Draft } from "../rules/config/read.ts";
import { Instance, type InstanceOptions } from "../instance.ts";
import { launch, type Server, type ServerOptions } from "../server.ts";
import { Command } from "./command.ts";
import { proxyVariables, serviceVariables } from "./environment.ts";
import { type LaneRecord, type LaneReport, LaneReports } from "./lane_reports.ts";
import { withSignals } from "./signals.ts";

/** Whatever is still open when the command has exited has no client left to wait for. */
const GRACE_MS = 500;

/** For a command that runs out of sight. It is ended with all that it started, however it ends. */
export interface Unattended {
  onOutput(chunk: Uint8Array): void;
  /** Says that its time is up. */
  signal: AbortSignal;
}

export interface RunOptions {
  instance: InstanceOptions;
  server: ServerOptions;
  keepRecords?: boolean;
  /** Without this, the command shares the terminal and the signals of this process. */
  unattended?: Unattended;
  /** Called before the command starts. */
  onListening?(instance: Instance, server: Server): void;
}

export interface RunReport {
  /** Where the proxy was, and its services' own ports. */
  url: string;
  services: Server["services"];
  exitCode: number;
  /** Whether it had to be ended. */
  timedOut: boolean;
  /** When it started, in ms since the epoch, and how long it ran until it exited or its time was up. */
  startedAt: number;
  durationMs: number;
  /** The default rules come first. */
  lanes: LaneReport[];
  records: LaneRecord[];
  recordsLeftOut: number;
  /** The hosts that it reached through the proxy, and that were not intercepted. */
  otherHosts: string[];
  /** How its clients failed to talk to the proxy. */
  notices: string[];
}

/** Serves a config while a command runs, and reports on the traffic that the command sent. */
export async function runOnce(draft: Draft, command: readonly string[], options: RunOptions): Promise<RunReport> {
  const instance = new Instance(options.instance);
  const reports = new LaneReports(instance, options);
  let folder: string | undefined;
  try {
    const server = await launch(instance, draft, { ...options.server, source: "file", servicePort: () => 0 });
    options.onListening?.(instance, server);
    const { token } = options.server.access;
    const env = {
      CHAOS_URL: server.url,
      CHAOS_CONTROL_URL: server.controlUrl,
      ...token && { CHAOS_TOKEN: token },
      ...await proxyVariables(instance, server, () => folder = mkdtempSync(join(tmpdir(), "chaos-edge-"))),
      ...serviceVariables(instance, server),
    };
    const startedAt = wallClock();
    const ending = options.unattended ? runUnattended(command, env, options.unattended) : runAttended(command, env);
    const ended = await ending.finally(() => server.stop(GRACE_MS));
    const { records, recordsLeftOut } = reports;
    const { url, services } = server;
    const clients = { otherHosts: [...instance.otherHosts.seen], notices: instance.notices.all };
    return { ...ended, ...clients, startedAt, url, services, lanes: reports.finish(), records, recordsLeftOut };
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
    await instance.close();
  }
}

type Ended = Pick<RunReport, "exitCode" | "timedOut" | "durationMs">;

async function runAttended(command: readonly string[], env: Record<string, string>): Promise<Ended> {
  const start = performance.now();
  const { command: running, finish } = withSignals(() => new Command(command, { env }));
  const ended = { exitCode: await running.exited, timedOut: false, durationMs: performance.now() - start };
  await finish();
  return ended;
}

async function runUnattended(
  command: readonly string[],
  env: Record<string, string>,
  { onOutput, signal }: Unattended,
): Promise<Ended> {
  const start = performance.now();
  const running = new Command(command, { env, onOutput });
  const timedOut = signal.aborted ||
    await Promise.race([running.exited.then(() => false), once(signal, "abort").then(() => true)]);
  const durationMs = performance.now() - start;
  await running.end("SIGTERM");
  return { exitCode: await running.exited, timedOut, durationMs };
}
