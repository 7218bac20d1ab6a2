import process from "node:process";
import type { Finding } from "../api.ts";
import { readConfig } from "../config/read.ts";
import { Collector } from "../http/body.ts";
import { isPreflight } from "../http/cors.ts";
import { HeaderList } from "../http/header_list.ts";
import type { TrafficRecord } from "../journal/record.ts";
import { runOnce, type RunOptions, type RunReport } from "../run/run_once.ts";
import { redactOutput } from "./secrets.ts";

/** At least this much of the end of a command's output is kept. */
const OUTPUT_BYTES = 512 * 1024;

/** What one run of the command showed. */
export interface Observation extends Pick<RunReport, "exitCode" | "timedOut" | "startedAt" | "durationMs"> {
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

export function passed({ exitCode, timedOut }: Pick<Observation, "exitCode" | "timedOut">): boolean {
  return exitCode === 0 && !timedOut;
}

/** An output's lines as they are shown: none empty, and none very long. */
export function linesOf(output: string): string[] {
  return output.split(/[\r\n]/).map((line) => line.slice(0, 300).replaceAll("\t", "  ").trimEnd()).filter(Boolean);
}

export async function observe(
  { command, proxy, signal }: Subject,
  config: string,
  timeoutMs?: number,
): Promise<Observation> {
  signal.throwIfAborted();
  const output = new Tail();
  const unattended = { onOutput: (chunk: Uint8Array) => output.add(chunk), timeoutMs, signal };
  const report = await runOnce(readConfig(config), command, { ...proxy(), keepRecords: true, unattended });
  signal.throwIfAborted();
  const { exitCode, timedOut, startedAt, durationMs, recordsLeftOut, lanes: [main, ...lanes] } = report;
  const records = report.records.filter(({ lane }) => lane === "").map(({ record }) => record)
    .filter(({ method, url, requestHeaders }) =>
      url[0] === "/" && !isPreflight({ method, headers: new HeaderList(requestHeaders) })
    )
    .sort((a, b) => a.start - b.start);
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
  };
}

class Tail {
  readonly #newer = new Collector();
  #older = "";
  #isCut = false;

  add(chunk: Uint8Array): void {
    this.#newer.add(chunk);
    if (this.#newer.size < OUTPUT_BYTES) return;
    this.#isCut = this.#older !== "";
    this.#older = this.#newer.take().toString();
  }

  text(): string {
    return `${this.#isCut ? "[earlier output is left out]\n" : ""}${this.#older}${this.#newer.take()}`;
  }
}
