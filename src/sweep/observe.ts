import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Finding } from "../base/api.ts";
import { readConfig } from "../rules/config/read.ts";
import { isPreflight } from "../net/http/cors.ts";
import { HeaderList } from "../net/http/header_list.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import type { LaneRecord } from "../run/lane_reports.ts";
import { runOnce, type RunOptions, type RunReport } from "../run/run_once.ts";
import { MAX_TIME_MS } from "../rules/schema/values.ts";
import { DEFAULT_LANE } from "../base/default_lane.ts";
import { Tail } from "./output.ts";
import { redactOutput } from "../base/redact/output.ts";
import { Workspace } from "../run/workspace.ts";

/** What one run of the command showed. */
export interface Observation
  extends Pick<RunReport, "exitCode" | "timedOut" | "startedAt" | "durationMs" | "otherHosts" | "notices"> {
  /** With its credentials redacted. */
  output: string;
  /** The default rules' traffic, without preflights, in order of arrival. */
  records: TrafficRecord[];
  findings: Finding[];
  /** What the command did that a sweep cannot see past. */
  laneRequests: number;
  changedRules: boolean;
  recordsLeftOut: number;
}

export interface Subject {
  command: readonly string[];
  /** Gives a new proxy's settings for each run. */
  proxy(): Pick<RunOptions, "instance" | "server">;
  /** Ends the run under way, which then rejects with its reason. */
  signal: AbortSignal;
}

/** When a run is ended, in ms since its start. It may move on with each request that ends. */
export interface Deadline {
  readonly atMs: number;
  see?(record: TrafficRecord, elapsedMs: number): void;
}

export function passed({ exitCode, timedOut }: Pick<Observation, "exitCode" | "timedOut">): boolean {
  return exitCode === 0 && !timedOut;
}

export async function observe(
  { command, proxy, signal }: Subject,
  config: string,
  deadline: Deadline = { atMs: Infinity },
): Promise<Observation> {
  signal.throwIfAborted();
  const output = new Tail();
  const over = new AbortController();
  const unattended = {
    onOutput: (chunk: Uint8Array) => output.add(chunk),
    signal: AbortSignal.any([signal, over.signal]),
  };
  const onListening: RunOptions["onListening"] = ({ observers }) => {
    const start = performance.now();
    const elapsed = (): number => performance.now() - start;
    observers.push({ onEnd: ({ lane }, record) => isSwept({ lane, record }) && deadline.see?.(record, elapsed()) });
    reached(deadline, elapsed, over.signal).then(() => over.abort(), () => {});
  };
  const workspace = new Workspace(".");
  const report = await runOnce(readConfig(config), command, {
    ...proxy(),
    workspace,
    keepRecords: true,
    unattended,
    onListening,
  })
    .finally(() => (over.abort(), workspace.close()));
  signal.throwIfAborted();
  const { exitCode, timedOut, startedAt, durationMs, recordsLeftOut, otherHosts, notices, lanes: [main, ...lanes] } =
    report;
  const records = report.records.filter(isSwept).map(({ record }) => record).sort((a, b) => a.start - b.start);
  return {
    exitCode,
    timedOut,
    startedAt,
    durationMs,
    output: redactOutput(output.text(), report.records.map(({ record }) => record), process.env),
    records,
    findings: main.findings,
    laneRequests: lanes.reduce((sum, { requests }) => sum + requests, 0),
    changedRules: main.stats.version > 1,
    recordsLeftOut,
    otherHosts,
    notices,
  };
}

function isSwept({ lane, record: { method, url, requestHeaders } }: LaneRecord): boolean {
  return lane === DEFAULT_LANE && url[0] === "/" && !isPreflight({ method, headers: new HeaderList(requestHeaders) });
}

async function reached(deadline: Deadline, elapsed: () => number, signal: AbortSignal): Promise<void> {
  for (let leftMs; (leftMs = deadline.atMs - elapsed()) > 0;) {
    await sleep(Math.min(Math.ceil(leftMs), MAX_TIME_MS), undefined, { signal });
  }
}
