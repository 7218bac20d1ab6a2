// Runs a copy of a small project's Playwright tests in Chromium, as a sweep does.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { parseCommandLine } from "../../../src/cli/flags.ts";
import { policyFor, readSetup } from "../../../src/cli/setup.ts";
import { Recording } from "../../../src/rules/recording/recording.ts";
import { Command } from "../../../src/run/command.ts";
import { Workspace } from "../../../src/run/workspace.ts";
import { CommandRunner } from "../../../src/sweep/runners/command.ts";
import { RemoteCalls } from "../../../src/sweep/runners/remote_calls.ts";
import { NEWEST } from "../runners/project.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const MODULES = join(HERE, "app/node_modules");

export const COMMAND = ["node", "node_modules/@playwright/test/cli.js", "test"];

export const NEEDS = {
  needs: ["node", "chromium"],
  lacks: [...NEWEST.lacks, ...existsSync(MODULES) ? [] : ["the packages of tests/probes/pages/app"]],
};

export function createProject(t, name, variables, modules = MODULES) {
  const root = join(realpathSync(t.dir), "project");
  cpSync(join(HERE, name), root, { recursive: true, filter: (path) => !path.endsWith("node_modules") });
  symlinkSync(modules, join(root, "node_modules"));
  const CHROMIUM = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const env = { PATH: `${dirname(NEWEST.node)}:${process.env.PATH}`, CI: "", CHROMIUM, ...variables };
  return { root, env, run: (config, request) => run(t, { root, env }, config, request) };
}

/** Hosts beyond this machine are answered from an empty recording, so none is reached. */
function run(t, { root, env }, config, request) {
  const { flags } = parseCommandLine(["sweep", "--port", "0", "--", ...COMMAND], {});
  const { instance, server } = readSetup(flags, { warn() {}, info() {} }, undefined, { discovers: true });
  const workspace = new Workspace(root);
  t.defer(() => workspace.close());
  return new CommandRunner({
    ...{ command: COMMAND, workspace, signal: new AbortController().signal, say() {} },
    proxy: () => ({ instance: { ...instance, active: {}, policy: policyFor(flags, server.access) }, server }),
    remote: new RemoteCalls({ live: [], recording: new Recording(), say() {} }),
    start: (command, options) => new Command(command, { ...options, cwd: root, env: { ...options.env, ...env } }),
  }).run({ config: `discover: true\n${config}`, deadline: { atMs: 300_000 }, isClean: false, ...request });
}
