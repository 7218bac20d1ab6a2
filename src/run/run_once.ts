import { once } from "node:events";
import process from "node:process";
import { wallClock } from "../base/wall_clock.ts";
import type { Draft } from "../rules/config/read.ts";
import type { Gap } from "../engine/transports/dead_end.ts";
import { Instance, type InstanceOptions } from "../instance.ts";
import { launch, type Server, type ServerOptions } from "../server.ts";
import { Command, type CommandOptions } from "./command.ts";
import { proxyVariables, serviceVariables } from "./environment.ts";
import { ownProxies } from "./interception/own_proxies.ts";
import { type LaneRecord, type LaneReport, LaneReports } from "./lane_reports.ts";
import { ProbeHost, type ProbeOptions } from "./probe_host.ts";
import { PLAN_VARIABLE } from "./probes/protocol.ts";
import { NO_REPORT, type ProbeReport } from "./probes/report.ts";
import { withSignals } from "./signals.ts";
import type { Workspace } from "./workspace.ts";

/** Whatever is still open when the command has exited has no client left to wait for. */
const GRACE_MS = 500;

const MAX_GAPS = 1000;

/** For a command that runs out of sight. It is ended with all that it started, however it ends. */
export interface Unattended {
  onOutput(chunk: Uint8Array): void;
  /** Says that its time is up. */
  signal: AbortSignal;
  /** Starts it, if not as a process. */
  start?(command: readonly string[], options: CommandOptions): Pick<Command, "exited" | "end">;
}

export interface RunOptions {
  instance: InstanceOptions;
  server: ServerOptions;
  workspace: Workspace;
  /** Without this, nothing is known of the command's tests and lines. */
  probes?: ProbeOptions;
  keepRecords?: boolean;
  /** Without this, the command shares the terminal and the signals of this process. */
  unattended?: Unattended;
  /** Called before the command starts. */
  onListening?(instance: Instance, server: Server): void;
  /** Called as the command starts, after all of the proxy's own start-up. */
  onStart?(): void;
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
  /** The first requests that a recording had no answer to. */
  gaps: Gap[];
  probes: ProbeReport;
}

/** Serves a config while a command runs, and reports on the traffic that the command sent. */
export async function runOnce(draft: Draft, command: readonly string[], options: RunOptions): Promise<RunReport> {
  const { workspace, unattended } = options;
  const originOf: InstanceOptions["originOf"] = options.probes && ((link, to) => host!.originOf(link, to));
  const setAside: InstanceOptions["setAside"] = options.probes && ((link, to) => host!.setAside(link, to));
  const ownProxyFor = ownProxies(process.env, {
    isSelf: (address) => instance.proxy.addresses.has(address),
    warn: (message) => instance.proxy.notices.add(message),
  });
  const gaps: Gap[] = [];
  const onGap = (gap: Gap): unknown => gaps.length < MAX_GAPS && gaps.push(gap);
  const instance: Instance = new Instance({ ...options.instance, originOf, setAside, ownProxyFor, onGap });
  const host: ProbeHost | undefined = options.probes && new ProbeHost(instance, workspace, options.probes);
  const reports = new LaneReports(instance, options);
  let server: Server | undefined;
  try {
    server = await launch(instance, draft, { ...options.server, source: "file", servicePort: () => 0 });
    options.onListening?.(instance, server);
    const env = await variablesFor(instance, server, options);
    Object.assign(env, await host?.open(server, env.CHAOS_CA_FILE));
    const shortcut = host?.shortcut;
    const [argv, how] = shortcut
      ? [shortcut.argv, {
        cwd: shortcut.cwd,
        env: { ...shortcut.env, [PLAN_VARIABLE]: env[PLAN_VARIABLE] },
        inherits: false,
      }]
      : [command, { env }];
    const startedAt = wallClock();
    options.onStart?.();
    const ended = await (unattended ? runUnattended(argv, how, unattended) : runAttended(argv, how));
    await Promise.all([server.stop(GRACE_MS), host?.stop(GRACE_MS)]);
    const probes = host?.finish() ?? NO_REPORT;
    const { records, recordsLeftOut } = reports;
    const { url, services } = server;
    const clients = { otherHosts: [...instance.proxy.otherHosts.seen], notices: instance.proxy.notices.all, probes };
    return { ...ended, ...clients, gaps, startedAt, url, services, lanes: reports.finish(), records, recordsLeftOut };
  } finally {
    await Promise.all([server?.stop(0), host?.close()]);
    await instance.close();
  }
}

async function variablesFor(
  instance: Instance,
  server: Server,
  { workspace, server: { access: { token } } }: RunOptions,
): Promise<Record<string, string>> {
  return {
    CHAOS_URL: server.url,
    CHAOS_CONTROL_URL: server.controlUrl,
    ...token && { CHAOS_TOKEN: token },
    // A tool's look for its own updates would pass for one of the command's calls.
    ...instance.proxy.remote && { DENO_NO_UPDATE_CHECK: "1", NPM_CONFIG_UPDATE_NOTIFIER: "false" },
    ...await proxyVariables(
      instance,
      server,
      (ca) => ({ trust: workspace.trustFiles(ca), probes: workspace.probeVariables }),
    ),
    ...serviceVariables(instance, server),
  };
}

type Ended = Pick<RunReport, "exitCode" | "timedOut" | "durationMs">;

async function runAttended(command: readonly string[], how: CommandOptions): Promise<Ended> {
  const start = performance.now();
  const { command: running, finish } = withSignals(() => new Command(command, how));
  const ended = { exitCode: await running.exited, timedOut: false, durationMs: performance.now() - start };
  await finish();
  return ended;
}

async function runUnattended(
  command: readonly string[],
  how: CommandOptions,
  { onOutput, signal, start: startCommand = (...given) => new Command(...given) }: Unattended,
): Promise<Ended> {
  const start = performance.now();
  const running = startCommand(command, { ...how, onOutput });
  const timedOut = signal.aborted ||
    await Promise.race([running.exited.then(() => false), once(signal, "abort").then(() => true)]);
  const durationMs = performance.now() - start;
  await running.end("SIGTERM");
  return { exitCode: await running.exited, timedOut, durationMs };
}
