import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { type Log, printable } from "../base/log.ts";
import { Notices } from "../base/notices.ts";
import { wrapped } from "../base/wrap.ts";
import { decodeConfig } from "../rules/config/decode.ts";
import { readConfigFile } from "../rules/config/read.ts";
import { reason } from "../base/reason.ts";
import { parsePattern } from "../rules/matching/pattern.ts";
import { exitCodeFor } from "../run/command.ts";
import { STOP_SIGNALS } from "../run/signals.ts";
import {
  type AcceptLine,
  acceptorFor,
  BadAcceptLine,
  mendedAmong,
  parseAccepted,
  updatedAccepted,
  withAccepted,
} from "../sweep/accept.ts";
import { Unsweepable } from "../sweep/discover.ts";
import { type Endpoint, matcherFor } from "../sweep/endpoints.ts";
import type { Subject } from "../sweep/observe.ts";
import { Progress } from "../sweep/progress.ts";
import { ReportError, ReportFolder } from "../sweep/report/folder.ts";
import type { Report } from "../sweep/report/matrix.ts";
import { terminalReport } from "../sweep/report/terminal.ts";
import { redactOutput } from "../base/redact/output.ts";
import { Sweep } from "../sweep/sweep.ts";
import { type Flags, UsageError } from "./flags.ts";
import { outputFile } from "./output_file.ts";
import { typedCommand } from "./own_command.ts";
import { shellLine } from "./shell.ts";
import { policyFor, readSetup } from "./setup.ts";

const EXIT_CODES = { unwritten: 1, unsweepable: 2, problems: 3 };

const NOTHING_REACHED =
  "No trial met its fault, so the sweep proves nothing. Have the command send the same requests " +
  "in every run: look for cached results, and for state that an earlier run left behind.";

/** Sweeps a command, and reports on it. Gives the exit code. */
export async function sweep(flags: Flags, command: string[], log: Log): Promise<number> {
  refuseUnusable(flags);
  const { jobs = 1, report: folderPath, accept, updateAccept, acceptNoRetry } = flags.sweep;
  const { draft: { config }, instance, server } = readSetup({ ...flags, port: flags.port ?? 0 }, log);
  const wanted = flags.sweep.only.map((key) => asRoute("--only", () => matcherFor(key)));
  const groups = flags.sweep.groups.map((key) => asRoute("--group", () => parsePattern(key)));
  const only = (endpoint: Endpoint): boolean => wanted.length === 0 || wanted.some((fits) => fits(endpoint));
  const accepted = accept === undefined || updateAccept && !existsSync(accept) ? [] : readAccepted(accept);
  const writeAccepted = updateAccept ? outputFile("--accept", accept!) : undefined;
  const folder = asUsage(() => new ReportFolder(folderPath));

  const stop = new AbortController();
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort(signal));
  const proxy: Subject["proxy"] = () => ({
    // The report gives a notice once, where each trial would log it again.
    instance: { ...instance, active: {}, policy: policyFor(flags, server.access), notices: new Notices(() => {}) },
    server,
  });
  const progress = new Progress(jobs, acceptorFor(accepted, acceptNoRetry));
  const options = { ...flags.sweep, jobs, config, only, groups, files: folder.files, progress };
  const running = new Sweep({ command, proxy, signal: stop.signal }, options);
  const stopped = await running.run().then(() => undefined, (error) => error).finally(() => progress.clear());
  if (stopped instanceof Unsweepable) {
    console.error(
      printable(stopped.message.split("\n").flatMap((line) => line[0] === " " ? line : wrapped(line)).join("\n")),
    );
    return EXIT_CODES.unsweepable;
  }
  if (stopped !== undefined && !(stopped instanceof ReportError) && !stop.signal.aborted) throw stopped;

  const { trials, notes, ...result } = running.result;
  const lines = updateAccept ? updatedAccepted(accepted, trials, acceptNoRetry) : accepted;
  const isAccepted = acceptorFor(lines, acceptNoRetry);
  const mended = [...mendedAmong(lines, trials)].map((id) => `${id} is no problem any more, and can leave ${accept}.`);
  const unmatched = (flag: string, keys: readonly string[]): string[] =>
    keys.filter((key) => !result.called.some(matcherFor(key)))
      .map((key) => `${flag} ${key} fits none of the command's endpoints.`);
  const unused = [...unmatched("--only", flags.sweep.only), ...unmatched("--group", flags.sweep.groups)];
  const early = stopped === undefined ? [] : [`The sweep was stopped early, by ${reason(stopped)}.`];
  const ports = flags.port ? ["--port", String(flags.port)] : [];
  const reportFor = (shown: readonly string[]): Report => ({
    ...result,
    trials: trials.map((trial) => withAccepted(trial, isAccepted)),
    notes: [...notes, ...unused, ...mended, ...early],
    command: shellLine(shown),
    replay: ({ config }) =>
      shellLine([...typedCommand(), "run", "--config", join(folderPath, config), ...ports, "--", ...shown]),
  });
  const report = reportFor(command);
  if (report.endpoints.length > 0) {
    console.log(printable(`\n${terminalReport(report)}`));
    // Files are passed around, so a credential on the command line stays out of them.
    asUsage(() => folder.finish(reportFor(command.map((word) => redactOutput(word, [], process.env)))));
    console.log(printable(`Report: ${join(folderPath, "index.html")}`));
    writeAccepted?.(lines.map(({ text }) => `${text}\n`).join(""));
  }
  if (stop.signal.aborted) return exitCodeFor(stop.signal.reason);
  if (stopped !== undefined) return EXIT_CODES.unwritten;
  if (report.trials.every(({ outcome }) => outcome === "not-reached")) {
    console.error(wrapped(NOTHING_REACHED).join("\n"));
    return EXIT_CODES.unsweepable;
  }
  return report.trials.some(({ problem }) => problem) ? EXIT_CODES.problems : 0;
}

function refuseUnusable(
  { workers, store, presets, port, controlPort, sweep: { jobs = 1, accept, updateAccept } }: Flags,
): void {
  if (workers !== undefined || store !== undefined || presets.length > 0) {
    throw new UsageError(
      "sweep writes its own rules for proxies of its own, so it takes no --preset, --workers or --store",
    );
  }
  if (jobs > 1 && (port || controlPort)) {
    throw new UsageError("--jobs needs a free port for each job, so it takes no fixed port");
  }
  if (updateAccept && accept === undefined) {
    throw new UsageError("--update-accept needs --accept FILE, the file to write");
  }
}

function asRoute<T>(flag: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`${flag}: ${reason(error)}`);
  }
}

function readAccepted(path: string): AcceptLine[] {
  try {
    return parseAccepted(decodeConfig(readConfigFile(path)));
  } catch (error) {
    const hint = existsSync(path) ? "" : ", or make it with --update-accept";
    throw new UsageError(
      error instanceof BadAcceptLine ? `${path}:${error.message}` : `--accept: ${reason(error)}${hint}`,
    );
  }
}

function asUsage<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof ReportError ? new UsageError(error.message) : error;
  }
}
