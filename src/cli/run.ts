import { type TestCase, toJunit } from "../base/junit.ts";
import { type Log, printable } from "../base/log.ts";
import { toHar, toHarEntries } from "../engine/journal/har.ts";
import { harEntries } from "../engine/journal/har_bodies.ts";
import { unrunTests } from "../run/advice.ts";
import { idInRound } from "../run/origins/rounds.ts";
import { testRefOf } from "../run/probes/protocol.ts";
import { Workspace } from "../run/workspace.ts";
import { runOnce, type RunReport } from "../run/run_once.ts";
import { suiteOf } from "../engine/verdict/junit.ts";
import { explained } from "./config_file.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";
import { outputFile } from "./output_file.ts";
import { endRecording, recordingFileOf, remoteHostsOf } from "./recording.ts";
import { reloadOnSave } from "./reload_on_save.ts";
import { bannerOf, readSetup } from "./setup.ts";
import { summary } from "./summary.ts";

const EXIT_CODES = { findings: 3, warnings: 4 };

/** Serves on a free port while a command runs, and grades the traffic that it sent. Gives the exit code. */
export async function run(flags: Flags, command: string[], log: Log): Promise<number> {
  if (flags.workers !== undefined || flags.store !== undefined) {
    throw new UsageError("run grades one command's traffic on a proxy of its own, so it takes no --workers or --store");
  }
  if (flags.repeat !== undefined && flags.tests.length === 0) {
    throw new UsageError("--repeat needs --test ID, the test to repeat");
  }
  const setup = readSetup({ ...flags, port: flags.port ?? 0 }, log);
  const writeJunit = flags.junit === undefined ? undefined : outputFile("--junit", flags.junit);
  const writeHar = flags.har === undefined ? undefined : outputFile("--har", flags.har);
  const file = recordingFileOf(flags, setup.draft.config, log);
  const remote = remoteHostsOf(flags);
  const workspace = new Workspace(".");
  const tests = flags.tests.map((id) => testRefOf(id, workspace.root));
  const report = await runOnce(setup.draft, command, {
    ...setup,
    instance: { ...setup.instance, remote, tape: file?.add },
    workspace,
    probes: { tests: tests.length > 0 ? tests : undefined, repeat: flags.repeat },
    keepRecords: writeHar !== undefined,
    onListening(instance, server): void {
      console.log(printable(bannerOf(instance, server, setup).join("\n")));
      reloadOnSave(instance, flags, setup);
    },
  }).catch((error) => {
    throw explained(error, flags, setup.path);
  }).finally(() => workspace.close());
  const repeated = (flags.repeat ?? 1) > 1 ? [idInRound(flags.tests.at(-1)!, flags.repeat!)] : [];
  const unrun = unrunTests([...flags.tests, ...repeated], report.probes);
  console.log(printable(summary(report, setup.draft.config, flags.strict, unrun)));
  writeJunit?.(junitOf(report, flags.strict, unrun));
  writeHar?.(await harOf(report, log));
  for (const message of new Set(report.gaps.map(({ message }) => message))) log.warn(printable(message));
  if (remote?.refusal) log.warn(remote.refusal);
  const isRecorded = !file || endRecording(file, log);
  return report.exitCode || exitCodeOf(report, flags.strict) || Number(unrun.length > 0 || !isRecorded);
}

function exitCodeOf({ lanes }: RunReport, strict: boolean): number {
  if (lanes.some(({ findings }) => findings.length > 0)) return EXIT_CODES.findings;
  return strict && lanes.some(({ warnings }) => warnings.length > 0) ? EXIT_CODES.warnings : 0;
}

/** A report with no failure must not come from a command that failed. */
function junitOf({ lanes, exitCode }: RunReport, strict: boolean, unrun: string[]): string {
  const suites = lanes.map((report) => suiteOf(report, report.lane, strict));
  const failure: TestCase["failure"] = { type: "command", message: `the command exited with ${exitCode}` };
  if (exitCode !== 0) suites[0].cases.push({ name: "command", failure });
  for (const message of unrun) suites[0].cases.push({ name: "--test", failure: { type: "command", message } });
  return toJunit(suites);
}

async function harOf({ url, services, records, recordsLeftOut }: RunReport, log: Log): Promise<string> {
  if (recordsLeftOut > 0) {
    log.warn(`--har has the first ${records.length} requests; ${recordsLeftOut} more did not fit`);
  }
  const lanes = new Map(records.map(({ record, lane }) => [record, lane]));
  const read = harEntries([...lanes.keys()], (record) => lanes.get(record)!, false);
  const entries: object[] = [];
  for await (const entry of toHarEntries(read, url, Object.entries(services).map(([name, url]) => ({ name, url })))) {
    entries.push(entry);
  }
  return JSON.stringify(toHar(entries));
}
