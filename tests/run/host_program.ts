// One `runOnce`, in the test's own process or, as a program, on another runtime.
import { appendFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { readSetup } from "../../src/cli/setup.ts";
import { readConfigValue } from "../../src/rules/config/read.ts";
import { runOnce } from "../../src/run/run_once.ts";
import { Workspace } from "../../src/run/workspace.ts";

export async function hostRun({ root, config, command, probes, heard }) {
  const { instance, server } = readSetup(parseCommandLine(["--port", "0"], {}).flags, { warn() {} });
  const workspace = new Workspace(root);
  try {
    const report = await runOnce(readConfigValue(config), command, {
      instance: { ...instance, active: {} },
      server,
      workspace,
      keepRecords: true,
      probes: { ...probes, onEvent: ({ type }) => appendFileSync(heard, `${type}\n`) },
      unattended: { onOutput() {}, signal: new AbortController().signal },
    });
    const records = report.records.map(({ record }) => ({ ...record, requestFlow: 0, responseFlow: 0, socket: 0 }));
    return JSON.parse(JSON.stringify({ ...report, records }));
  } catch (error) {
    return { error: `${error.constructor.name}: ${error.message}` };
  } finally {
    workspace.close();
  }
}

if (import.meta.main) {
  writeFileSync(process.argv[3], JSON.stringify(await hostRun(JSON.parse(process.argv[2]))));
  process.exit(0);
}
