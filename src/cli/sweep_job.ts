import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { printable } from "../base/log.ts";
import { reason } from "../base/reason.ts";
import { redactOutput } from "../base/redact/output.ts";
import { plural } from "../base/words.ts";
import { wrapped } from "../base/wrap.ts";
import { decodeConfig } from "../rules/config/decode.ts";
import { readConfigFile } from "../rules/config/read.ts";
import type { Config } from "../rules/config/schema.ts";
import { parsePattern } from "../rules/matching/pattern.ts";
import { exitCodeFor } from "../run/command.ts";
import { testRefOf } from "../run/probes/protocol.ts";
import { usersShell } from "../run/shell.ts";
import { WorkspaceError } from "../run/workspace.ts";
import {
  type AcceptLine,
  acceptorFor,
  BadAcceptLine,
  mendedAmong,
  parseAccepted,
  updatedAccepted,
} from "../sweep/accept.ts";
import type { SweepFault } from "../sweep/faults/fault.ts";
import { FAULT_NAMES, SWEEP_FAULTS } from "../sweep/faults/list.ts";
import { ownFaults } from "../sweep/faults/own.ts";
import { Changes, ChangesError } from "../sweep/plan/changes.ts";
import { matcherFor } from "../sweep/plan/endpoints.ts";
import { cleanConfig } from "../sweep/plan/trial_config.ts";
import { reportOf } from "../sweep/report.ts";
import type { Report } from "../sweep/report_schema.ts";
import { RECORDING, ReportError, ReportFolder } from "../sweep/reporters/folder.ts";
import { LiveReporter, type Screen } from "../sweep/reporters/live.ts";
import { terminalReport } from "../sweep/reporters/terminal.ts";
import { CheckedRunner } from "../sweep/runners/checked.ts";
import type { RemoteCalls } from "../sweep/runners/remote_calls.ts";
import type { TestRunner } from "../sweep/runners/runner.ts";
import { Sweep, type SweepOptions, type SweepResult } from "../sweep/sweep.ts";
import type { TrialResult } from "../sweep/trials/result.ts";
import { Unsweepable } from "../sweep/unsweepable.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";
import { outputFile } from "./output_file.ts";
import { ownCommand } from "./own_command.ts";

const EXIT_CODES = { unwritten: 1, unsweepable: 2, bugs: 3, incomplete: 4 };

/** A replay names so many tests at most. With more it runs them all, and its rule still picks the one. */
const MAX_NAMED_TESTS = 5;

const NOTHING_REACHED =
  "No trial met its fault, so the sweep proves nothing. Have the command send the same requests " +
  "in every run: look for cached results, and for state that an earlier run left behind.";

export interface Surroundings {
  /** The project's folder. */
  root: string;
  out: Screen;
  err: Screen;
}

/** One sweep as its flags ask for it, from their checking to the exit code. Whatever is wrong with them shows before anything runs. */
export class SweepJob {
  readonly #flags: Flags;
  readonly #command: readonly string[];
  readonly #err: Screen;
  readonly #options: SweepOptions;
  readonly #accepted: AcceptLine[];
  readonly #writeAccepted?: (text: string) => void;
  readonly #folder: ReportFolder;
  readonly #live: LiveReporter;
  readonly #remote: RemoteCalls;

  constructor(
    flags: Flags,
    config: Config,
    command: readonly string[],
    { root, out, err }: Surroundings,
    remote: RemoteCalls,
  ) {
    const { since, accept, updateAccept, acceptNoRetry, report, jobs, check } = flags.sweep;
    this.#flags = flags;
    this.#command = command;
    this.#err = err;
    this.#remote = remote;
    const known = allFaults(config);
    const names = known.map(({ name }) => name);
    const chosen = flags.sweep.faults(names);
    const faults = known.filter(({ name }) => chosen.length === 0 || chosen.includes(name));
    const wanted = flags.sweep.only.map((key) => asRoute("--only", () => matcherFor(key)));
    const groups = flags.sweep.groups.map((key) => asRoute("--group", () => parsePattern(key)));
    const changes = since === undefined ? undefined : asUsage(() => Changes.since(since, root));
    this.#accepted = accept === undefined || updateAccept && !existsSync(accept) ? [] : readAccepted(accept, names);
    this.#writeAccepted = updateAccept ? outputFile("--accept", accept!) : undefined;
    this.#folder = asUsage(() => new ReportFolder(report));
    this.#live = new LiveReporter(out, (trial) => acceptorFor(this.#accepted, acceptNoRetry, [trial]));
    this.#options = {
      ...flags.sweep,
      ...{ config, root, faults, groups, changes, remote, files: this.#folder, listener: this.#live },
      compilesFirst: /\bgo test\b/.test(command.join(" ")),
      tests: flags.tests.length > 0 ? flags.tests.map((id) => testRefOf(id, root)) : undefined,
      only: (endpoint) => wanted.length === 0 || wanted.some((fits) => fits(endpoint)),
      // A fixed port serves one proxy at a time, and a check looks at what one trial left.
      jobs: flags.port || flags.controlPort || check !== undefined ? 1 : jobs,
    };
  }

  readonly say = (text: string): void => this.#live.say(fitted(text));

  /** Gives the exit code. `checker` runs `--check`, and `signal` is the one that stops both. */
  async run(runner: TestRunner, checker: TestRunner | undefined, signal: AbortSignal): Promise<number> {
    const checked = checker && new CheckedRunner(runner, checker, cleanConfig(this.#options.config));
    const sweep = new Sweep(checked ?? runner, this.#options);
    const hide = this.#live.hide = (text) => sweep.secrets.hide(text);
    const stopped = await sweep.run().then(() => undefined, (error) => error).finally(() => this.#live.clear());
    if (stopped instanceof Unsweepable) return this.#refuse(hide(stopped.message));
    const isUnwritten = stopped instanceof ReportError || stopped instanceof WorkspaceError;
    if (stopped !== undefined && !signal.aborted && (!isUnwritten || !sweep.result)) throw stopped;

    const { result } = sweep;
    if (stopped !== undefined) result?.notes.push(`The sweep was stopped early, by ${reason(stopped)}.`);
    if (checked?.unchecked) {
      result?.gaps.push(
        `--check stayed broken after a trial, and so could not judge ${plural(checked.unchecked, "later run")}.`,
      );
    }
    const report = result && this.#report(result, sweep);
    if (signal.aborted) return exitCodeFor(signal.reason);
    if (stopped !== undefined) return EXIT_CODES.unwritten;
    const { bugs, advice, trials, notTried, gaps } = report!;
    // --since or --shard may leave nothing to do.
    if (report!.endpoints.length === 0) return 0;
    if (trials.every(({ outcome }) => outcome === "not-reached")) return this.#refuse(NOTHING_REACHED);
    if (bugs.length > 0) return EXIT_CODES.bugs;
    return gaps.length > 0 || this.#flags.strict && advice.length + notTried.length > 0 ? EXIT_CODES.incomplete : 0;
  }

  #refuse(why: string): number {
    this.#err.write(`${printable(fitted(why))}\n`);
    return EXIT_CODES.unsweepable;
  }

  #report(result: SweepResult, { secrets }: Sweep): Report {
    const { strict, tests, sweep: { report: folder, accept, updateAccept, acceptNoRetry: noRetry, only, groups } } =
      this.#flags;
    const { root } = this.#options;
    const isWhole = this.#isWhole(result);
    const lines = updateAccept
      ? updatedAccepted(this.#accepted, result.trials, { noRetry, strict, isWhole })
      : this.#accepted;
    const unmatched = (flag: string, keys: readonly string[]): string[] =>
      keys.filter((key) => !result.called.some(matcherFor(key))).map((key) =>
        `${flag} ${key} fits none of the command's endpoints.`
      );
    const notes = [
      ...this.#remote.notes,
      ...result.notes,
      ...unmatched("--only", only),
      ...unmatched("--group", groups),
      ...mendedAmong(lines, result.trials, isWhole).map((id) =>
        `${id} shows nothing any more, and can leave ${accept}.`
      ),
    ];
    const shell = usersShell();
    const reportFor = (shown: readonly string[]): Report =>
      reportOf({ ...result, notes }, {
        command: shell.line(shown),
        root,
        replay: (trial) => `${shell.cd(root)}; ${shell.line([...this.#replayOf(trial), "--", ...shown])}`,
        isAccepted: acceptorFor(lines, noRetry, result.trials),
        secrets,
      });
    const report = reportFor(this.#command);
    this.#live.say(`\n${terminalReport(report)}`);
    // Files are passed around, so whatever on the command line is named like a credential stays out of them too.
    const redacted = this.#command.map((word) => redactOutput(word, process.env));
    const forFiles = redacted.every((word, i) => word === this.#command[i]) ? report : reportFor(redacted);
    asUsage(() => this.#folder.finish(forFiles, tests.length > 0 ? undefined : result.called.map(({ id }) => id)));
    asUsage(() => this.#folder.keepRecording(this.#remote.made));
    this.#live.say(`Report: ${join(folder, "index.html")}`);
    this.#writeAccepted?.(lines.map(({ text }) => `${text}\n`).join(""));
    return report;
  }

  /** Whether it tried all that a sweep with no flag does, and so would have shown any bug that is still there. */
  #isWhole({ notTried, gaps }: SweepResult): boolean {
    const { config, faults, tests, changes, shard, budgetMs, depth } = this.#options;
    const isNarrowed = (tests ?? changes ?? shard ?? budgetMs) !== undefined || this.#flags.sweep.only.length > 0 ||
      depth < 2;
    return !isNarrowed && faults.length === allFaults(config).length && notTried.length + gaps.length === 0;
  }

  #replayOf({ config, repeat, test: { selection: { tests = [] } } }: TrialResult): string[] {
    const { port, live, sweep: { report } } = this.#flags;
    const replay = this.#remote.made.length ? join(report, RECORDING) : this.#flags.replay;
    return [
      ...[...ownCommand(), "run", "--config", join(report, config)],
      ...replay ? ["--replay", replay] : [],
      ...live.flatMap((host) => ["--live", host]),
      ...port ? ["--port", String(port)] : [],
      ...tests.length > MAX_NAMED_TESTS && !repeat ? [] : tests.flatMap(({ id }) => ["--test", id]),
      ...repeat ? ["--repeat", String(repeat)] : [],
    ];
  }
}

/** Lines that are set off stay as they are. */
function fitted(text: string): string {
  return text.split("\n").flatMap((line) => line[0] === " " ? line : wrapped(line)).join("\n");
}

function asRoute<T>(flag: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`${flag}: ${reason(error)}`);
  }
}

function allFaults(config: Config): SweepFault[] {
  const own = ownFaults(config);
  const taken = own.find(({ name }) => FAULT_NAMES.includes(name));
  if (taken) throw new UsageError(`sweep.faults.${taken.name}: the sweep has a fault of that name; give yours another`);
  return [...SWEEP_FAULTS, ...own];
}

function readAccepted(path: string, faults: readonly string[]): AcceptLine[] {
  try {
    return parseAccepted(decodeConfig(readConfigFile(path)), faults);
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
    throw error instanceof ReportError || error instanceof ChangesError ? new UsageError(error.message) : error;
  }
}
