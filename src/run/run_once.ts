import type { Stats, Verdict } from "../api.ts";
import type { Draft } from "../config/read.ts";
import { Instance, type InstanceOptions } from "../instance.ts";
import { statsOf } from "../rules/stats.ts";
import { launch, type Server, type ServerOptions } from "../server.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { verdictOf } from "../verdict/report.ts";
import { Command } from "./command.ts";
import { withSignals } from "./signals.ts";

/** Whatever is still open when the command has exited has no client left to wait for. */
const GRACE_MS = 500;

export interface RunOptions {
  instance: InstanceOptions;
  server: ServerOptions;
  /** Called before the command starts. */
  onListening?(instance: Instance, server: Server): void;
}

export interface LaneReport {
  lane: string;
  seed: string | number;
  /** Over all its versions; `stats` are of the last. */
  requests: number;
  stats: Stats;
  verdict: Verdict;
}

export interface RunReport {
  exitCode: number;
  /** The default rules come first. */
  lanes: LaneReport[];
}

/** Serves a config while a command runs, and reports on the traffic that the command sent. */
export async function runOnce(draft: Draft, command: readonly string[], options: RunOptions): Promise<RunReport> {
  const instance = new Instance(options.instance);
  const { lanes } = instance;
  // Tests delete their lanes as they go, and what those saw counts too.
  const ended: LaneReport[] = [];
  lanes.onLaneEnd = (snapshot) => ended.push(reportOn(snapshot));
  try {
    const server = await launch(instance, draft, { ...options.server, source: "file" });
    options.onListening?.(instance, server);
    const { token } = options.server.access;
    const env = { CHAOS_URL: server.url, CHAOS_CONTROL_URL: server.controlUrl, ...token && { CHAOS_TOKEN: token } };
    const { command: running, finish } = withSignals(() => new Command(command, { env }));
    const exitCode = await running.exited;
    await finish();
    await server.stop(GRACE_MS);
    return { exitCode, lanes: [reportOn(lanes.default), ...ended, ...lanes.list({ expiredToo: true }).map(reportOn)] };
  } finally {
    await instance.close();
  }
}

function reportOn(snapshot: Snapshot): LaneReport {
  const { info, ruleSet, tallies: { counts }, log } = snapshot;
  return {
    lane: info.lane,
    seed: info.seed,
    requests: log.last,
    stats: statsOf(info.version, ruleSet, counts),
    verdict: verdictOf(snapshot, counts),
  };
}
